package io.coord.testkit;

import io.coord.core.internal.session.Session;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.RequestObserver;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import io.coord.server.internal.transport.NetworkFaults;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Injects disk, clock, network and lost-reply faults into one member. The faults persist across its restarts. */
final class FaultInjectionHooks implements ServerHooks {
    private final EnsembleMember member;
    private final NetworkFaults networkFaults;
    private final RequestObserver requestObserver;
    private final FaultyDisk disk = new FaultyDisk();
    private final AtomicLong clockOffsetMillis = new AtomicLong();
    private final Set<ReplyToDrop> repliesToDrop = ConcurrentHashMap.newKeySet();

    /** Identifies the reply to the first write after {@code sequence} on the connection with {@code connectionZxid}. */
    private record ReplyToDrop(long sessionId, long connectionZxid, long sequence) {}

    FaultInjectionHooks(EnsembleMember member, NetworkFaults networkFaults, RequestObserver requestObserver) {
        this.member = member;
        this.requestObserver = requestObserver;
        this.networkFaults = networkFaults;
    }

    void shiftClock(Duration offset) {
        clockOffsetMillis.addAndGet(offset.toMillis());
    }

    long getClockOffsetMillis() {
        return clockOffsetMillis.get();
    }

    void loseNextWriteReply(Session session) {
        repliesToDrop.add(new ReplyToDrop(session.getId(), session.getConnectionZxid(), session.getSequence()));
    }

    @Override
    public FaultyDisk getDisk() {
        return disk;
    }

    @Override
    public long getWallMillis() {
        return System.currentTimeMillis() + clockOffsetMillis.get();
    }

    @Override
    public Optional<NetworkFaults> getNetworkFaults() {
        return Optional.of(networkFaults);
    }

    @Override
    public Optional<RequestObserver> getRequestObserver() {
        return Optional.of(requestObserver);
    }

    @Override
    public void beforeStart(ServerConfigBuilder configBuilder) {
        member.prepareApplicationServer(configBuilder);
    }

    @Override
    public void afterStart(ServerRuntime runtime) {
        member.attachServer(runtime);
    }

    @Override
    public void beforeReplies(MemberServer server) {
        if (!repliesToDrop.isEmpty()) {
            repliesToDrop.removeIf(reply -> tryDropReply(reply, server.findProcessor(reply.sessionId())));
        }
    }

    /**
     * Aborts {@code connection} if the write was applied. Returns true if it did, or the connection no longer exists.
     */
    private static boolean tryDropReply(ReplyToDrop reply, @Nullable SessionRequestProcessor connection) {
        if (connection == null || connection.session().getConnectionZxid() != reply.connectionZxid()) {
            return true;
        }
        boolean applied = connection.session().getSequence() > reply.sequence();
        if (applied) {
            connection.abort();
        }
        return applied;
    }
}
