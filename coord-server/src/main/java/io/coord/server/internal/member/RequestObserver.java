package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Request;

/** Sees the requests of a member's sessions, for the test kit's history. It is called on the event loop. */
public interface RequestObserver {
    /** Returns the callback to use in place of {@code callback}. The data in {@code request} must not be retained. */
    ReplyCallback onRequest(long sessionId, Request request, ReplyCallback callback);

    /** Called on every member, also during a replay, while the ephemeral nodes of {@code sessionId} still exist. */
    void onSessionClosing(long sessionId, CoordStateMachine state);
}
