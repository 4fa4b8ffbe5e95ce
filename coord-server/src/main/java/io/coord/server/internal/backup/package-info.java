/** Backs up, restores and inspects a member's data from outside the member. */
@NullMarked
package io.coord.server.internal.backup;

import org.jspecify.annotations.NullMarked;
