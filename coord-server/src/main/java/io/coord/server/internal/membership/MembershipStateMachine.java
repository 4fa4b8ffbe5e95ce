package io.coord.server.internal.membership;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.SystemNodes;
import io.coord.server.internal.config.MemberList;
import io.coord.zab.internal.api.Membership;
import java.util.Optional;
import java.util.function.LongPredicate;

/**
 * Applies reconfig requests, rejections and membership entries. It holds the applied membership, and is the only writer
 * of the pending change, which {@link CoordStateMachine} stores and includes in its digest. It is deterministic: each
 * result depends only on the entries applied so far.
 */
final class MembershipStateMachine {
    private AppliedMembership applied;

    MembershipStateMachine(AppliedMembership initial) {
        applied = initial;
    }

    AppliedMembership getApplied() {
        return applied;
    }

    /** Applies a session's encoded {@link MembershipChange}. */
    ReconfigOutcome applyRequest(CoordStateMachine state, long zxid, Session session, byte[] request) {
        boolean authorized = !state.isAccessDenied(session, SystemNodes.CONFIG, AclEntry.WRITE);
        return applyChange(state, zxid, MembershipCodec.decode(request, MembershipChange::read), authorized);
    }

    ReconfigOutcome applyCommand(CoordStateMachine state, long zxid, ReconfigCommand command) {
        return switch (command) {
            case ReconfigCommand.ChangeRequest request -> applyChange(state, zxid, request.change(), true);
            case ReconfigCommand.Rejection(long requestZxid) -> {
                clearPendingChangeIf(state, pendingZxid -> pendingZxid == requestZxid);
                yield new ReconfigOutcome.Rejected(requestZxid, ReconfigResult.NO_QUORUM, true);
            }
        };
    }

    /** Applies {@code membership}, which took effect at {@code zxid}, and completes the change that requested it. */
    void applyMembership(CoordStateMachine state, long zxid, Membership membership) {
        applied = AppliedMembership.of(membership, zxid);
        MembershipOrigin origin = applied.origin();
        // State restored from a backup may hold a pending change that was meant for another ensemble.
        clearPendingChangeIf(
                state,
                pendingZxid -> pendingZxid == origin.requestZxid() || (origin.isBootstrap() && pendingZxid < zxid));
    }

    private ReconfigOutcome applyChange(
            CoordStateMachine state, long zxid, MembershipChange change, boolean authorized) {
        Optional<ReconfigResult> rejection = findRejection(state, change);
        if (rejection.isPresent()) {
            return new ReconfigOutcome.Rejected(zxid, rejection.get(), authorized);
        }
        MemberList newMembers = change.applyTo(applied.members());
        if (!authorized) {
            return new ReconfigOutcome.Unauthorized(zxid, newMembers);
        }
        state.setPendingReconfig(new PendingMembershipChange(zxid, newMembers).encode());
        return new ReconfigOutcome.Accepted(zxid);
    }

    private Optional<ReconfigResult> findRejection(CoordStateMachine state, MembershipChange change) {
        if (PendingMembershipChange.readFrom(state).isPresent()) {
            return Optional.of(ReconfigResult.IN_PROGRESS);
        }
        return applied.isKnown()
                ? change.validate(applied.members(), applied.version())
                : Optional.of(ReconfigResult.UNKNOWN_OUTCOME);
    }

    private static void clearPendingChangeIf(CoordStateMachine state, LongPredicate matchesRequestZxid) {
        PendingMembershipChange.readFrom(state)
                .filter(pending -> matchesRequestZxid.test(pending.requestZxid()))
                .ifPresent(_ -> state.setPendingReconfig(new byte[0]));
    }
}
