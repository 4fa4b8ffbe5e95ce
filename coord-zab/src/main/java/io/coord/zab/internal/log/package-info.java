/** The value types of the replicated log: zxids, and batches of opaque entries. */
@NullMarked
package io.coord.zab.internal.log;

import org.jspecify.annotations.NullMarked;
