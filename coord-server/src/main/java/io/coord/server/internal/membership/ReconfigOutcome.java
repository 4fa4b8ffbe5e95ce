package io.coord.server.internal.membership;

import io.coord.server.internal.config.MemberList;

/** The result of applying a reconfig request or a leader's rejection. It is the same on every member. */
public sealed interface ReconfigOutcome {
    /** Returns the zxid of the request's entry. */
    long requestZxid();

    /** The request is now the pending change. */
    record Accepted(long requestZxid) implements ReconfigOutcome {}

    /**
     * The request has failed.
     *
     * @param authorized whether the requester may reconfigure the ensemble
     */
    record Rejected(long requestZxid, ReconfigResult result, boolean authorized) implements ReconfigOutcome {}

    /**
     * The request is valid, but its session may not write {@code /zookeeper/config}. ZooKeeper checks the quorum before
     * the ACL, so the leader may still reject it for lack of a quorum. It does not become the pending change, or an
     * unauthorized client could block authorized reconfigs.
     */
    record Unauthorized(long requestZxid, MemberList newMembers) implements ReconfigOutcome {}
}
