/** A member's copy of the replicated log, the code that applies it, and snapshot scheduling. */
@NullMarked
package io.coord.zab.internal.replicatedlog;

import org.jspecify.annotations.NullMarked;
