package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.simulation.Scheduler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * Behaves like the ZooKeeper client: it pings after a third of its session timeout, closes a connection that has
 * received nothing for two thirds, and resumes its session on another member with its last seen zxid and its watches.
 * When its session ends, it opens a new one.
 */
final class SimulatedClient {
    private static final int MAX_GRACE_MILLIS = 250;

    /** Allows for members measuring time in whole milliseconds. */
    private static final int ROUNDING_MILLIS = 2;

    final int timeoutMillis;

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final int id;
    private final ByteBuf output = Unpooled.buffer();
    private long sessionId;
    private ByteBuffer password;
    private long lastZxid;
    private ModelWatchSet watches;
    private SimulatedConnection connection;
    private int nextXid = 1;
    private long lastWriteZxid;

    SimulatedClient(SimulatedCluster cluster, int id, int timeoutMillis) {
        this.cluster = cluster;
        this.id = id;
        this.timeoutMillis = timeoutMillis;
        scheduler = cluster.scheduler;
        resetSession();
        scheduleReconnect();
    }

    long getSessionId() {
        return sessionId;
    }

    /** Returns the zxid of the latest acknowledged write. */
    long getLastWriteZxid() {
        return lastWriteZxid;
    }

    /** Returns the connection, if its handshake has completed. */
    Optional<SimulatedConnection> getConnection() {
        return Optional.ofNullable(connection).filter(candidate -> candidate.open);
    }

    /** Sends {@code requests} in one socket write, if the client is connected. */
    void sendRequests(List<SimulatedRequest> requests) {
        getConnection().ifPresent(candidate -> candidate.sendRequests(requests));
    }

    /** Crashes without closing the session, and restarts with a new one. */
    void crash(boolean notifyServer) {
        if (connection != null) {
            connection.disconnect(notifyServer, "client crashed");
        }
        resetSession();
    }

    /** Checks that the client was disconnected before its session expired, which the safety of its locks depends on. */
    void onSessionExpired(long expiredSessionId) {
        long graceMicros = millisToMicros(Math.min(MAX_GRACE_MILLIS, timeoutMillis / 4) - ROUNDING_MILLIS);
        boolean stillConnected = expiredSessionId == sessionId
                && connection != null
                && connection.open
                && connection.lastDelayMicros <= graceMicros;
        Check.LEASE.require(
                !stillConnected,
                () -> this + " is still connected when its session 0x" + Long.toHexString(expiredSessionId)
                        + " expires");
    }

    private void resetSession() {
        sessionId = 0;
        password = ByteBuffer.allocate(16);
        lastZxid = 0;
        watches = new ModelWatchSet();
    }

    private void scheduleReconnect() {
        scheduler.schedule(scheduler.randomBetween(0, millisToMicros(scheduler.randomBoolean(0.5) ? 2 : 200)), () -> {
            SimulatedMachine machine = scheduler.randomElement(cluster.machines);
            if (machine.isUp()) {
                connection = new SimulatedConnection(machine.getServer());
            } else {
                scheduleReconnect();
            }
        });
    }

    @Override
    public String toString() {
        return "client " + id;
    }

    /** One connection to one server. */
    final class SimulatedConnection implements SimulatedSocket.ClientHandler {
        final SimulatedServer server;
        final SimulatedSocket socket;
        final ConnectionChecker checker = cluster.model.registerConnection(lastZxid);

        private boolean open;
        private boolean closingSession;
        private long lastSendMicros;
        private long lastReceiveMicros = scheduler.getTimeMicros();
        private long lastDelayMicros;

        private SimulatedConnection(SimulatedServer server) {
            this.server = server;
            socket = new SimulatedSocket(scheduler, server, checker.address, this);
            ClientWireCodec.writeHandshake(output, lastZxid, timeoutMillis, sessionId, password);
            flush();
            scheduler.schedule(getPingIntervalMicros(), this::onKeepAliveTimer);
        }

        boolean isOpen() {
            return open;
        }

        long getLastReceiveMicros() {
            return lastReceiveMicros;
        }

        @Override
        public void onFramesReceived(ByteBuffer frames, long delayMicros) {
            lastReceiveMicros = scheduler.getTimeMicros();
            lastDelayMicros = delayMicros;
            while (connection == this && frames.hasRemaining()) {
                ByteBuffer frame = ClientWireCodec.readBytes(frames);
                if (open) {
                    onReply(frame);
                } else {
                    onHandshake(frame);
                }
            }
        }

        boolean isClosingSession() {
            return closingSession;
        }

        @Override
        public void onClosed() {
            disconnect(false, "closed by the server");
        }

        void disconnect(boolean notifyServer, String reason) {
            scheduler.trace(() -> SimulatedClient.this + " loses " + checker + " to " + server + ": " + reason);
            socket.closeFromClient(notifyServer);
            open = false;
            connection = null;
            if (closingSession) {
                resetSession();
            }
            scheduleReconnect();
        }

        private void sendRequests(List<SimulatedRequest> requests) {
            if (closingSession) {
                return;
            }
            for (SimulatedRequest request : requests) {
                scheduler.trace(() -> SimulatedClient.this + " sends " + nextXid + " " + request);
                closingSession |= request instanceof SimulatedRequest.CloseSession;
                checker.onRequestSent(nextXid, request);
                ClientWireCodec.writeRequest(output, nextXid++, request);
            }
            flush();
        }

        private void onHandshake(ByteBuffer frame) {
            frame.getInt(); // The protocol version.
            if (frame.getInt() == 0) {
                boolean sessionEnded =
                        sessionId != 0 && !cluster.model.getLiveSessionIds().contains(sessionId);
                Check.SESSIONS.require(
                        sessionEnded,
                        () -> SimulatedClient.this + " was rejected although its session 0x"
                                + Long.toHexString(sessionId) + " has not ended");
                disconnect(true, "session ended");
                resetSession();
                return;
            }
            long grantedSessionId = frame.getLong();
            Check.SESSIONS.require(
                    sessionId == 0 || sessionId == grantedSessionId,
                    () -> SimulatedClient.this + " was granted session 0x" + Long.toHexString(grantedSessionId)
                            + ", expected 0x" + Long.toHexString(sessionId));
            sessionId = grantedSessionId;
            password = ClientWireCodec.readBytes(frame);
            open = true;
            scheduler.trace(() -> SimulatedClient.this + " opens " + checker + " to " + server);
            requireLiveSession();
            if (!watches.getWatches().isEmpty()) {
                sendRequests(List.of(new SimulatedRequest.SetWatches(lastZxid, watches.getWatches())));
            }
        }

        private void requireLiveSession() {
            if (!cluster.model.getLiveSessionIds().contains(sessionId)) {
                onSessionExpired(sessionId);
            }
        }

        private void onReply(ByteBuffer frame) {
            int xid = frame.getInt();
            long zxid = frame.getLong();
            int errorCode = frame.getInt();
            if (xid == ClientWireCodec.PING_XID) {
                checker.onPingReply(zxid);
            } else if (xid == ClientWireCodec.EVENT_XID) {
                NodeChange event = ClientWireCodec.readEvent(frame, zxid);
                checker.onWatchEvent(event);
                watches.triggerWatches(event);
            } else {
                SimulatedRequest request = checker.getPendingRequest(xid);
                ReplyContent reply = errorCode == ReplyContent.OK
                        ? ClientWireCodec.readReply(frame, request)
                        : ReplyContent.ofError(errorCode);
                scheduler.trace(() ->
                        SimulatedClient.this + " receives " + xid + " at " + Zxid.toString(zxid) + ": " + errorCode);
                checker.onReply(zxid, reply);
                watches.registerWatch(request, reply);
                lastZxid = zxid;
                switch (request) {
                    case SimulatedRequest.CloseSession _ -> disconnect(true, "session closed by the client");
                    case SimulatedRequest.Write _ -> {
                        lastWriteZxid = zxid;
                        cluster.onAcknowledged.run();
                    }
                    case SimulatedRequest.GetData _,
                            SimulatedRequest.Exists _,
                            SimulatedRequest.GetChildren _,
                            SimulatedRequest.AddWatch _,
                            SimulatedRequest.SetWatches _,
                            SimulatedRequest.Sync _ -> {}
                }
            }
        }

        private void onKeepAliveTimer() {
            if (connection != this) {
                return;
            }
            long readDeadlineMicros = lastReceiveMicros + 2 * getPingIntervalMicros();
            if (!open || scheduler.getTimeMicros() >= readDeadlineMicros) {
                disconnect(scheduler.randomBoolean(0.8), "handshake or read timeout");
                return;
            }
            if (scheduler.getTimeMicros() >= lastSendMicros + getPingIntervalMicros()) {
                ClientWireCodec.writePing(output);
                flush();
            }
            scheduler.schedule(
                    Math.min(readDeadlineMicros, lastSendMicros + getPingIntervalMicros()) - scheduler.getTimeMicros(),
                    this::onKeepAliveTimer);
        }

        private void flush() {
            lastSendMicros = scheduler.getTimeMicros();
            socket.write(ByteBufUtil.getBytes(output));
            output.clear();
        }

        private long getPingIntervalMicros() {
            return millisToMicros(timeoutMillis) / 3;
        }
    }
}
