/**
 * A replicated log of opaque commands: Raft with ZooKeeper's epochs and zxids. This package holds the offline tools,
 * which modify the storage of a stopped member. A running member is a {@code consensus.Replica}.
 */
@NullMarked
package io.coord.zab.internal;

import org.jspecify.annotations.NullMarked;
