package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.ServerStatus;
import io.coord.server.ServerStatus.Health;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.ReplicaStatus.MemberProgress;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.consensus.Replica;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds the member's last known role and readiness, for other threads to read and wait on. */
final class ServerStatusTracker {
    private final int memberId;
    private final long stallTimeoutNanos;
    private volatile long lastTickNanos = System.nanoTime();
    private boolean failed;
    private Role role = Role.LOOKING;
    private int leaderId = Replica.NO_MEMBER;
    private int epoch;
    private volatile long zxid;
    private Consumer<ServerStatus> listener = _ -> {};
    private boolean ready;
    private volatile Set<Integer> voterIds = Set.of();
    private volatile List<MemberProgress> memberProgress = List.of();
    private @Nullable String outageReason;
    private boolean stopped;

    /** Creates a tracker that reports a member as not ready once its event loop has not ticked for {@code stallTimeout}. */
    ServerStatusTracker(int memberId, Duration stallTimeout) {
        this.memberId = memberId;
        stallTimeoutNanos = stallTimeout.toNanos();
    }

    synchronized void onTick() {
        lastTickNanos = System.nanoTime();
        notifyAll();
    }

    /** Records the voters, and the leader's latest report on the members. */
    void setVoterProgress(Set<Integer> newVoterIds, List<MemberProgress> newProgress) {
        voterIds = newVoterIds;
        memberProgress = newProgress;
    }

    /** Marks the member as not ready for good. Unlike {@link #markOutOfService}, it allocates nothing. */
    synchronized void markFailed() {
        failed = true;
    }

    /** Calls {@code newListener} now, and after each change of role, leader or readiness. It must not block. */
    synchronized void setListener(Consumer<ServerStatus> newListener) {
        listener = newListener;
        listener.accept(getStatus());
    }

    synchronized ServerStatus getStatus() {
        OptionalInt knownLeaderId = leaderId == Replica.NO_MEMBER ? OptionalInt.empty() : OptionalInt.of(leaderId);
        return new ServerStatus(
                memberId,
                ServerStatus.Role.valueOf(role.name()),
                knownLeaderId,
                epoch,
                zxid,
                isReady(),
                getVoterHealth());
    }

    /** Records why a member that has not started yet is not ready, or null. */
    synchronized void setOutageReason(@Nullable String reason) {
        if (!stopped) {
            outageReason = reason;
        }
    }

    void setAppliedZxid(long appliedZxid) {
        zxid = appliedZxid;
    }

    /**
     * Records the replica's status.
     *
     * @param exclusionReason why the member would not serve even with a leader, or null
     */
    synchronized void updateStatus(ReplicaStatus status, @Nullable String exclusionReason) {
        if (!stopped) {
            epoch = status.epoch();
            zxid = status.appliedZxid();
            outageReason = exclusionReason;
            onTick();
            transitionTo(status.role(), status.leaderId(), status.ready());
        }
    }

    /** Marks the member as out of service. If {@code permanent}, later updates are ignored. */
    synchronized void markOutOfService(String reason, boolean permanent) {
        if (!stopped) {
            outageReason = reason;
            stopped = permanent;
            transitionTo(Role.STOPPED, Replica.NO_MEMBER, false);
        }
    }

    synchronized void awaitReady(Duration timeout) {
        awaitCondition(() -> isReady() || stopped, timeout);
        if (!isReady()) {
            String roleDescription = role == Role.LOOKING
                    ? "it has no quorum"
                    : "it is " + role.name().toLowerCase(Locale.ROOT);
            Reason reason = role == Role.STOPPED ? Reason.STOPPED : ServerThreads.getWaitFailureReason();
            throw new CoordException(
                    reason == Reason.TIMEOUT && role == Role.LOOKING ? Reason.NO_QUORUM : reason,
                    "member " + memberId + " is not ready"
                            + (stopped ? "" : " after " + timeout.toMillis() + " ms") + ": "
                            + (outageReason == null ? roleDescription : outageReason));
        }
    }

    /** Waits until this member is neither leading nor looking: another member leads, or this one has stopped. */
    synchronized void awaitSuccessor(Duration timeout) {
        awaitCondition(() -> role != Role.LEADING && role != Role.LOOKING, timeout);
    }

    private boolean isReady() {
        return ready && !failed && System.nanoTime() - lastTickNanos < stallTimeoutNanos;
    }

    private SortedMap<Integer, Health> getVoterHealth() {
        SortedMap<Integer, Health> voters = new TreeMap<>();
        voterIds.forEach(id -> voters.put(id, Health.UNKNOWN));
        if (leaderId != Replica.NO_MEMBER) {
            for (MemberProgress progress : memberProgress) {
                Health unsyncedHealth = progress.connected() ? Health.CATCHING_UP : Health.UNREACHABLE;
                voters.replace(progress.id(), progress.synced() ? Health.HEALTHY : unsyncedHealth);
            }
        }
        return voters;
    }

    private synchronized void transitionTo(Role newRole, int newLeaderId, boolean newReady) {
        if (role != newRole || leaderId != newLeaderId || ready != newReady) {
            role = newRole;
            leaderId = newLeaderId;
            ready = newReady;
            listener.accept(getStatus());
        }
        notifyAll();
    }

    /**
     * Waits for {@code condition} or the timeout. An interrupt ends the wait, and the interrupt status is preserved.
     */
    private synchronized void awaitCondition(BooleanSupplier condition, Duration timeout) {
        long startNanos = System.nanoTime();
        long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
        try {
            for (long remainingNanos = timeoutNanos;
                    remainingNanos > 0 && !condition.getAsBoolean();
                    remainingNanos = timeoutNanos - (System.nanoTime() - startNanos)) {
                TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
