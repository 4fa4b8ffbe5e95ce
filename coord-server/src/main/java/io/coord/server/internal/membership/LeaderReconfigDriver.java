package io.coord.server.internal.membership;

import io.coord.core.internal.command.Command;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.consensus.Replica;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives membership changes on the leader: executes or rejects the pending reconfig, or else follows the static
 * configs.
 */
final class LeaderReconfigDriver {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipManager.class);

    /** How long a majority of the new voters may be disconnected. A joiner is connected only once a change needs it. */
    private static final int CONNECT_TIMEOUT_IN_ELECTION_TIMEOUTS = 5;

    /** How long the new voters may take to copy the state. */
    private static final int CATCH_UP_TIMEOUT_IN_ELECTION_TIMEOUTS = 600;

    private final ServerConfig config;
    private final Replica replica;
    private final EntryApplier applier;
    private final Consumer<Command> submitCommand;
    private final StaticConfigTracker staticConfigs;

    private @Nullable ReconfigAttempt attempt;
    private boolean reconcileNeeded = true;

    private static final class ReconfigAttempt {
        final PendingMembershipChange pending;
        long elapsedMillis;
        long disconnectedMillis;
        boolean rejected;

        ReconfigAttempt(PendingMembershipChange pending) {
            this.pending = pending;
        }
    }

    LeaderReconfigDriver(ServerConfig config, Replica replica, EntryApplier applier, Consumer<Command> submitCommand) {
        this.config = config;
        this.replica = replica;
        this.applier = applier;
        this.submitCommand = submitCommand;
        staticConfigs = new StaticConfigTracker(config);
    }

    void onStaticConfigReport(byte[] report) {
        staticConfigs.addReport(report);
        reconcile();
    }

    /** Requests from the replica the membership that is now required, or withdraws the change if none is. */
    void reconcile() {
        PendingMembershipChange pending =
                PendingMembershipChange.readFrom(applier.getStateMachine()).orElse(null);
        if (pending == null) {
            attempt = null;
            Optional<Membership> staticMembership =
                    staticConfigs.findMembershipToPropose(applier.getAppliedMembership());
            reconcileNeeded =
                    !staticMembership.map(replica::changeMembership).orElseGet(replica::cancelMembershipChange);
            return;
        }
        if (attempt == null || attempt.pending.requestZxid() != pending.requestZxid()) {
            attempt = new ReconfigAttempt(pending);
        }
        reconcileNeeded = !attempt.rejected && !replica.changeMembership(pending.toMembership());
    }

    void tick(long elapsedMillis) {
        if (reconcileNeeded) {
            reconcile();
        }
        if (attempt != null && !attempt.rejected) {
            checkTimeouts(attempt, elapsedMillis);
        }
    }

    /** Rejects {@code request} unless a majority of its new voters is in sync. */
    void rejectIfNoQuorum(ReconfigOutcome.Unauthorized request) {
        if (!hasMajority(request.newMembers(), ReplicaStatus.MemberProgress::synced)) {
            submitCommand.accept(new ReconfigCommand.Rejection(request.requestZxid()).toCommand());
        }
    }

    private void checkTimeouts(ReconfigAttempt currentAttempt, long elapsedMillis) {
        MemberList newMembers = currentAttempt.pending.newMembers();
        currentAttempt.elapsedMillis += elapsedMillis;
        currentAttempt.disconnectedMillis +=
                hasMajority(newMembers, ReplicaStatus.MemberProgress::connected) ? 0 : elapsedMillis;
        long electionTimeoutMillis = config.get(Settings.ELECTION_TIMEOUT_MS);
        boolean timedOut =
                currentAttempt.disconnectedMillis > CONNECT_TIMEOUT_IN_ELECTION_TIMEOUTS * electionTimeoutMillis
                        || currentAttempt.elapsedMillis > CATCH_UP_TIMEOUT_IN_ELECTION_TIMEOUTS * electionTimeoutMillis;
        if (timedOut && replica.cancelMembershipChange()) {
            LOG.warn(
                    "Member {} rejects a reconfig to {}: {}",
                    config.getId(),
                    newMembers,
                    ReconfigResult.NO_QUORUM.reason());
            currentAttempt.rejected = true;
            submitCommand.accept(new ReconfigCommand.Rejection(currentAttempt.pending.requestZxid()).toCommand());
        }
    }

    private boolean hasMajority(MemberList members, Predicate<ReplicaStatus.MemberProgress> predicate) {
        Set<Integer> matchingIds = replica.getStatus().followers().stream()
                .filter(predicate)
                .map(ReplicaStatus.MemberProgress::id)
                .collect(Collectors.toSet());
        return members.hasMajority(id -> id == config.getId() || matchingIds.contains(id));
    }
}
