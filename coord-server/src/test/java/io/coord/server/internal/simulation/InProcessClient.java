package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.core.internal.acl.Identity;
import io.coord.server.internal.inprocess.EventLoopHandle;
import io.coord.server.internal.inprocess.ThreadlessSessions;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.NodeData;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import io.coord.zab.internal.simulation.Scheduler;
import io.coord.zab.internal.simulation.SimulatedThread;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * An application inside a member's process. It holds an ephemeral node, as a lock holder does, and overwrites and reads
 * it through an in-process session. When the session expires, it opens a new one.
 */
final class InProcessClient implements EventLoopHandle {
    /** The identity by which the {@link ReferenceModel} recognizes in-process sessions. */
    static final Identity IDENTITY = new Identity("ip", "127.0.0.1");

    private static final int TIMEOUT_MILLIS = 1200;

    private final SimulatedServer server;
    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final SimulatedThread callbackThread;
    private CoordSession session;
    private String path;
    private int writeCount;
    private long lastWriteZxid;
    private boolean halted;

    InProcessClient(SimulatedServer server, SimulatedCluster cluster) {
        this.server = server;
        this.cluster = cluster;
        scheduler = cluster.scheduler;
        callbackThread = new SimulatedThread(scheduler, () -> scheduler.randomBetween(1, 40));
        openSession();
        sendNextRequest();
    }

    long getSessionId() {
        return session.id();
    }

    /** Returns the zxid of the latest acknowledged write. */
    long getLastWriteZxid() {
        return lastWriteZxid;
    }

    void halt() {
        halted = true;
        callbackThread.kill();
    }

    void onSessionExpired(long sessionId) {
        Check.LEASE.require(
                sessionId != session.id() || session.state() != SessionState.CONNECTED,
                () -> this + " is still CONNECTED when its session expires");
    }

    private void openSession() {
        path = null;
        session = ThreadlessSessions.openSession(
                server.getMachine().config, this, callbackThread, TIMEOUT_MILLIS, IDENTITY);
    }

    private void sendNextRequest() {
        if (halted) {
            return;
        }
        if (session.state() == SessionState.EXPIRED) {
            Check.SESSIONS.require(
                    !cluster.model.getLiveSessionIds().contains(session.id()),
                    () -> this + " is EXPIRED although its session is live");
            openSession();
        }
        byte[] data = ByteBuffer.allocate(Integer.BYTES).putInt(++writeCount).array();
        CompletableFuture<Stat> write = path == null
                ? session.create("/in-process-", data, CreateMode.EPHEMERAL_SEQUENTIAL)
                        .thenApply(node -> {
                            path = node.path();
                            return node.stat();
                        })
                : session.setData(path, data, SimulatedRequest.ANY_VERSION);
        CompletableFuture<NodeData> read = write.thenCompose(_ -> session.getData(path));
        // A separate event, because a future would swallow the violation of a check.
        read.whenComplete((_, _) -> scheduler.schedule(scheduler.randomBetween(0, millisToMicros(300)), () -> {
            if (write.state() == Future.State.SUCCESS) {
                checkWrite(write.resultNow(), data);
            }
            if (read.state() == Future.State.SUCCESS) {
                Check.SESSION_ORDER.require(
                        Arrays.equals(data, read.resultNow().data()), () -> this + " did not read its own write");
            }
            sendNextRequest();
        }));
    }

    private void checkWrite(Stat stat, byte[] data) {
        lastWriteZxid = stat.mzxid();
        ModelNode node = cluster.model.tree.getNodeAt(path, lastWriteZxid);
        Check.EXACTLY_ONCE.require(
                node != null
                        && node.data().equals(ByteBuffer.wrap(data))
                        && node.stat().version() == stat.version(),
                () -> this + " received " + stat + ", but the model has " + node);
    }

    @Override
    public void execute(Runnable task) {
        server.runOnEventLoop(task);
    }

    @Override
    public Future<?> schedule(Runnable task, long delayMillis) {
        FutureTask<Void> handle = new FutureTask<>(() -> null);
        scheduler.schedule(
                millisToMicros(delayMillis),
                () -> execute(() -> {
                    if (!handle.isCancelled()) {
                        task.run();
                    }
                }));
        return handle;
    }

    @Override
    public void runWithMember(Consumer<MemberServer> action) {
        action.accept(server.member);
        server.wakeUp();
    }

    @Override
    public long getMonotonicMillis() {
        return server.getMonotonicMillis();
    }

    @Override
    public String toString() {
        return "the in-process client of " + server;
    }
}
