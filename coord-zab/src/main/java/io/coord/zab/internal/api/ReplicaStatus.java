package io.coord.zab.internal.api;

import java.util.List;

/**
 * An immutable view of a replica's state.
 *
 * @param leaderId the leader's id, or {@code Replica.NO_MEMBER}
 * @param epoch this member's current epoch
 * @param ready whether this member has an established leader and has caught up with it
 * @param membership the applied membership, or the bootstrap membership if there is none
 * @param followers on a leader, the progress of every other member; otherwise empty
 * @param pendingBarrierCount the number of local read barriers that have not completed
 */
public record ReplicaStatus(
        Role role,
        int leaderId,
        int epoch,
        long lastZxid,
        long committedZxid,
        long appliedZxid,
        boolean ready,
        Membership membership,
        List<MemberProgress> followers,
        int pendingBarrierCount) {

    /** Returns a copy with {@code ready} false, for an application that cannot serve for a reason of its own. */
    public ReplicaStatus asNotReady() {
        return new ReplicaStatus(
                role,
                leaderId,
                epoch,
                lastZxid,
                committedZxid,
                appliedZxid,
                false,
                membership,
                followers,
                pendingBarrierCount);
    }

    /**
     * The replication progress of a member, as tracked by the leader.
     *
     * @param matchZxid the highest zxid of the leader's log that the member is known to have synced
     * @param connected whether the member has acknowledged this leader on their current link
     * @param synced whether the member is connected, has caught up and receives new entries as they are appended
     */
    public record MemberProgress(int id, boolean voter, long matchZxid, boolean connected, boolean synced) {}
}
