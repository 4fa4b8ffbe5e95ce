package io.coord.server.internal.membership;

import io.coord.core.internal.CoordStateMachine;
import io.coord.server.internal.config.MemberList;
import io.coord.zab.internal.api.Membership;
import java.util.Optional;

/**
 * A validated reconfig that waits for a leader to execute it. It is part of the replicated state, so it survives a
 * leader change.
 *
 * @param requestZxid the zxid of the reconfig's entry
 */
record PendingMembershipChange(long requestZxid, MemberList newMembers) {
    static Optional<PendingMembershipChange> readFrom(CoordStateMachine stateMachine) {
        byte[] bytes = stateMachine.getPendingReconfig();
        return bytes.length == 0
                ? Optional.empty()
                : Optional.of(MembershipCodec.decode(
                        bytes, in -> new PendingMembershipChange(in.readLong(), MembershipCodec.readMembers(in))));
    }

    byte[] encode() {
        return MembershipCodec.encode(out -> {
            out.writeLong(requestZxid);
            MembershipCodec.writeMembers(out, newMembers);
        });
    }

    Membership toMembership() {
        return MembershipCodec.toMembership(
                newMembers, new MembershipOrigin(MembershipOrigin.Source.RECONFIG, requestZxid));
    }
}
