package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.membership.MembershipChange;
import io.coord.server.internal.membership.ReconfigResult;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** The application's blocking calls that read or change the membership. */
final class MembershipOperations {
    private static final long RETRY_DELAY_MILLIS = 20;

    private final int memberId;
    private final MemberEventLoop memberLoop;
    private final Executor eventLoop;
    private final Runnable closeSessions;

    /** @param closeSessions closes the clients and in-process sessions, which a removed member could not do */
    MembershipOperations(int memberId, MemberEventLoop memberLoop, Executor eventLoop, Runnable closeSessions) {
        this.memberId = memberId;
        this.memberLoop = memberLoop;
        this.eventLoop = eventLoop;
        this.closeSessions = closeSessions;
    }

    SortedMap<Integer, String> getMembers(Duration timeout) {
        SortedMap<Integer, String> members = new TreeMap<>();
        callMember(member -> member.getMembershipManager().getMembers().getAddresses(), timeout)
                .forEach(address -> members.put(address.id(), address.toAddress()));
        return Collections.unmodifiableSortedMap(members);
    }

    void reconfigure(MembershipChange change, Duration timeout) {
        long startNanos = System.nanoTime();
        if (callMember(
                member -> member.getMembershipManager().wouldRemoveThisMember(change) && member.isAcceptingClients(),
                timeout)) {
            closeSessions.run();
        }
        CompletableFuture<ReconfigResult> resultFuture = new CompletableFuture<>();
        if (!callMember(
                member -> member.reconfigure(change, resultFuture::complete), getRemainingTime(timeout, startNanos))) {
            throw createReconfigException(Reason.NO_QUORUM, "it is not part of a quorum");
        }
        ReconfigResult result = ServerThreads.awaitResult(resultFuture, getRemainingTime(timeout, startNanos));
        if (result == null) {
            throw createReconfigException(
                    ServerThreads.getWaitFailureReason(),
                    "the change did not complete within timeout=" + timeout + ", and may still take effect");
        }
        if (!result.isSuccess()) {
            throw createReconfigException(
                    switch (result.error()) {
                        case RECONFIG_IN_PROGRESS -> Reason.CHANGE_PENDING;
                        case NEW_CONFIG_NO_QUORUM -> Reason.NO_QUORUM;
                        case CONNECTION_LOSS -> Reason.TIMEOUT;
                        default -> Reason.OTHER;
                    },
                    result.reason());
        }
    }

    /** Removes this member unless fewer than {@code minVoterCount} voters would remain, and retries until {@code timeout}. */
    void leave(int minVoterCount, Duration timeout) {
        long startNanos = System.nanoTime();
        while (callMember(
                member -> !member.getMembershipManager().wasRemoved(), getRemainingTime(timeout, startNanos))) {
            try {
                reconfigure(MembershipChange.ofRemoval(memberId, minVoterCount), getRemainingTime(timeout, startNanos));
                return;
            } catch (CoordException e) {
                boolean retryable = EnumSet.of(Reason.CHANGE_PENDING, Reason.NO_QUORUM, Reason.TIMEOUT)
                        .contains(e.reason());
                if (!retryable || getRemainingTime(timeout, startNanos).toMillis() < 2 * RETRY_DELAY_MILLIS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_DELAY_MILLIS));
            }
        }
    }

    private <T> T callMember(Function<MemberServer, T> action, Duration timeout) {
        Optional<T> result;
        try {
            result = ServerThreads.awaitResult(
                    CompletableFuture.supplyAsync(
                            () -> memberLoop.callWithMember(
                                    member -> Optional.ofNullable(member).map(action)),
                            eventLoop),
                    timeout);
        } catch (RejectedExecutionException _) {
            result = Optional.empty();
        }
        return Optional.ofNullable(result)
                .orElseThrow(() -> new CoordException(
                        ServerThreads.getWaitFailureReason(),
                        "member " + memberId + " did not respond within timeout=" + timeout))
                .orElseThrow(() -> new CoordException(Reason.STOPPED, "member " + memberId + " is out of service"));
    }

    private CoordException createReconfigException(Reason reason, String detail) {
        return new CoordException(reason, "member " + memberId + " cannot change the membership: " + detail);
    }

    private static Duration getRemainingTime(Duration timeout, long startNanos) {
        return timeout.minusNanos(System.nanoTime() - startNanos);
    }
}
