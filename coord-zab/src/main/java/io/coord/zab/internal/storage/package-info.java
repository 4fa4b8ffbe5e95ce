/** A member's durable state (hard state, log and snapshots), and its recovery after a crash. */
@NullMarked
package io.coord.zab.internal.storage;

import org.jspecify.annotations.NullMarked;
