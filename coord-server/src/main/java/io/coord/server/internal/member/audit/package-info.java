/** The audit log, which records each write and its user. */
@NullMarked
package io.coord.server.internal.member.audit;

import org.jspecify.annotations.NullMarked;
