/** The quorum config stored in the log, and the majority calculations based on it. */
@NullMarked
package io.coord.zab.internal.membership;

import org.jspecify.annotations.NullMarked;
