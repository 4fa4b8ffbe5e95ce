package io.coord.server.internal.member;

import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.zab.internal.api.ReplicaContext;
import io.coord.zab.internal.api.ReplicaStatus;
import java.util.Optional;

/** The environment of a {@link MemberServer}. Its random generator creates session passwords, so it must be secure. */
public interface MemberContext extends ReplicaContext {
    /** Returns the monotonic time. All timers depend only on this clock. */
    long getMonotonicMillis();

    /** Sends the frames that were queued for peers in this event loop iteration. */
    void flushPeers();

    /** Called when the member's role, leader or readiness changes. */
    void onStatusChanged(ReplicaStatus status);

    /**
     * Called when the peers or the listen addresses may have changed. {@code endpoints} can equal the previous value.
     */
    void onEndpointsChanged(MemberEndpoints endpoints);

    /** Called when the member has failed. The implementation must close it. */
    void onFailure(Throwable cause);

    default Optional<RequestObserver> getRequestObserver() {
        return Optional.empty();
    }
}
