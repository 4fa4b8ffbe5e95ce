package io.coord.testkit;

import io.coord.server.CoordException;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.transport.NetworkFaults;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Determines the leader, and waits for ensemble-wide conditions by polling. */
final class EnsembleAwaiter {
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final List<EnsembleMember> members;
    private final NetworkFaults networkFaults;
    private final Duration timeout;

    /** @param members a live view */
    EnsembleAwaiter(List<EnsembleMember> members, NetworkFaults networkFaults, Duration timeout) {
        this.members = members;
        this.networkFaults = networkFaults;
        this.timeout = timeout;
    }

    String describeMembers() {
        return members.stream().map(EnsembleMember::describe).collect(Collectors.joining("\n"));
    }

    EnsembleMember awaitLeader() {
        return waitForValue("no leader was elected", this::findLeader);
    }

    void awaitReady() {
        for (EnsembleMember member : members) {
            try {
                member.getRuntime()
                        .filter(runtime ->
                                !member.isFrozen() && runtime.termination().state() != Future.State.SUCCESS)
                        .ifPresent(runtime -> runtime.awaitReady(timeout));
            } catch (CoordException e) {
                throw new EnsembleException(e.getMessage() + "\n" + describeMembers(), e);
            }
        }
    }

    void awaitConvergence() {
        waitUntil("the members have not converged", () -> {
            Set<Optional<List<Long>>> zxidsAndDigests = awaitCaughtUp().stream()
                    .map(member -> member.queryMember(server -> List.of(
                            server.getReplica().getAppliedZxid(),
                            server.getStateMachine().getDigest())))
                    .collect(Collectors.toSet());
            return zxidsAndDigests.size() == 1 && !zxidsAndDigests.contains(Optional.empty());
        });
    }

    void transferLeadership(EnsembleMember successor) {
        Set<Integer> transferredEpochs = new HashSet<>();
        waitUntil(successor + " has not become the leader", () -> {
            EnsembleMember leader = awaitLeader();
            if (leader.equals(successor)) {
                return true;
            }
            leader.runOnEventLoop(member -> {
                int epoch = member.getReplica().getStatus().epoch();
                return !transferredEpochs.contains(epoch)
                        && member.getReplica().transferLeadership(successor.id())
                        && transferredEpochs.add(epoch);
            });
            return false;
        });
        awaitCaughtUp();
    }

    /**
     * Waits until the leader and the healthy members connected to it have applied everything proposed so far and have
     * reported their session touches. Returns those members.
     */
    List<EnsembleMember> awaitCaughtUp() {
        Set<EnsembleMember> requestedMembers = new HashSet<>();
        Set<EnsembleMember> caughtUpMembers = ConcurrentHashMap.newKeySet();
        return waitForValue("the members have not caught up with a leader", () -> {
            Optional<List<EnsembleMember>> expectedMembers = findLeader().map(this::getReachableMembers);
            for (EnsembleMember member : expectedMembers.orElse(List.of())) {
                if (!requestedMembers.contains(member)
                        && member.runOnEventLoop(server -> requestCatchUp(server, () -> caughtUpMembers.add(member)))) {
                    requestedMembers.add(member);
                }
            }
            return expectedMembers.filter(caughtUpMembers::containsAll);
        });
    }

    void waitUntil(String timeoutMessage, BooleanSupplier condition) {
        waitForValue(timeoutMessage, () -> Optional.of(condition.getAsBoolean()).filter(satisfied -> satisfied));
    }

    private static boolean requestCatchUp(MemberServer member, Runnable onCaughtUp) {
        member.runAfterCatchUp(onCaughtUp);
        return true;
    }

    private List<EnsembleMember> getReachableMembers(EnsembleMember leader) {
        return members.stream()
                .filter(member -> member.equals(leader) || member.isHealthy())
                .filter(member -> networkFaults.isConnected(member.id(), leader.id()))
                .toList();
    }

    /** Returns the leader, if any. Ignores a stale leader that is frozen, partitioned or superseded. */
    private Optional<EnsembleMember> findLeader() {
        Map<EnsembleMember, ReplicaStatus> statuses = new HashMap<>();
        for (EnsembleMember member : members) {
            if (!member.isFrozen()) {
                member.queryMember(server -> server.getReplica().getStatus())
                        .ifPresent(status -> statuses.put(member, status));
            }
        }
        return statuses.entrySet().stream()
                .filter(entry -> isLeaderWithQuorum(entry.getKey().id(), entry.getValue(), statuses))
                .map(Map.Entry::getKey)
                .findAny();
    }

    private boolean isLeaderWithQuorum(
            int leaderId, ReplicaStatus leaderStatus, Map<EnsembleMember, ReplicaStatus> statuses) {
        Set<Integer> voterIds = leaderStatus.membership().voters().keySet();
        long followingVoterCount = statuses.entrySet().stream()
                .filter(entry -> entry.getValue().leaderId() == leaderId
                        && entry.getValue().epoch() == leaderStatus.epoch())
                .map(entry -> entry.getKey().id())
                .filter(id -> voterIds.contains(id) && networkFaults.isConnected(id, leaderId))
                .count();
        return leaderStatus.role() == Role.LEADING && leaderStatus.ready() && 2 * followingVoterCount > voterIds.size();
    }

    private <T> T waitForValue(String timeoutMessage, Supplier<Optional<T>> poller) {
        long startNanos = System.nanoTime();
        Optional<T> result = poller.get();
        while (result.isEmpty()) {
            Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
            if (elapsed.compareTo(timeout) > 0 || Thread.currentThread().isInterrupted()) {
                throw new EnsembleException(
                        timeoutMessage + " after " + elapsed.toMillis() + " ms\n" + describeMembers(), null);
            }
            LockSupport.parkNanos(POLL_INTERVAL_NANOS);
            result = poller.get();
        }
        return result.get();
    }
}
