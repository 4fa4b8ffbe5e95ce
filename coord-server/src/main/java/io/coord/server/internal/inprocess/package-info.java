/**
 * In-process sessions: a second client frontend of a member, in addition to the wire protocol.
 *
 * <p>A request passes from the calling thread through the {@code OutgoingRequestQueue} to the event loop, where the
 * {@code SessionConnectionManager}'s current {@code InProcessConnection} submits it. When the member flushes, the
 * {@code CallbackDispatcher} passes the reply to the callback thread. Both thread handoffs transfer everything that is
 * queued as one batch.
 */
@NullMarked
package io.coord.server.internal.inprocess;

import org.jspecify.annotations.NullMarked;
