/**
 * The znode state machine. {@link io.coord.core.internal.CoordStateMachine} applies the commands of a replicated log and
 * executes reads. This module uses no threads, I/O or clocks, so the same log always produces the same state.
 */
@NullMarked
package io.coord.core.internal;

import org.jspecify.annotations.NullMarked;
