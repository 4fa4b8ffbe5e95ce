/** Client sessions, with the connection zxids and sequence numbers that make each write apply at most once. */
@NullMarked
package io.coord.core.internal.session;

import org.jspecify.annotations.NullMarked;
