package io.coord.server.internal.simulation;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/**
 * The expected state of the service, given the order of the committed log. The log supplies only the zxid of a write:
 * the model executes the request that the client sent. The log is therefore a candidate linearization, which the model
 * verifies. A write whose reply was lost takes effect if and only if it is in the log.
 */
final class ReferenceModel {
    /** The size of the system nodes and their ACLs. */
    static final long EMPTY_STATE_BYTES = new CoordStateMachine(0, WatchAndReplyLimits.DEFAULT).getSizeBytes();

    private static final class ModelSession {
        final long id;
        final long openZxid;
        long endZxid = Long.MAX_VALUE;
        long connectionZxid;
        long connectionId;
        /** Null for an in-process session. */
        ConnectionChecker connection;

        long sizeBytes;
        int appliedWriteCount;
        int lastWriteConnectionId;

        ModelSession(long id, long openZxid) {
            this.id = id;
            this.openZxid = openZxid;
        }
    }

    final ModelTree tree = new ModelTree();
    final ModelMembership membership;

    private final List<ModelSession> allSessions = new ArrayList<>();
    private final Map<Long, ModelSession> liveSessions = new HashMap<>();

    /** Each connection has a unique source address, which the log entry of its handshake carries as an identity. */
    private final Map<String, ConnectionChecker> connectionsByAddress = new HashMap<>();

    private final LongConsumer onExpiry;
    private long lastAppliedZxid;
    private long maxStateBytes = Long.MAX_VALUE;

    ReferenceModel(EnsembleTopology topology, LongConsumer onExpiry) {
        membership = new ModelMembership(topology);
        this.onExpiry = onExpiry;
    }

    /** Returns the zxid of the last command that any member has applied. */
    long getLastAppliedZxid() {
        return lastAppliedZxid;
    }

    Set<Long> getLiveSessionIds() {
        return liveSessions.keySet();
    }

    ConnectionChecker registerConnection(long lastZxidSeen) {
        ConnectionChecker connection = new ConnectionChecker(this, connectionsByAddress.size() + 1, lastZxidSeen);
        connectionsByAddress.put(connection.address.getHostAddress(), connection);
        return connection;
    }

    void applyCommand(long entryZxid, long time, Command command) {
        lastAppliedZxid = entryZxid;
        tree.beginEntry(entryZxid, time);
        switch (command) {
            case Command.Write write -> applyWrite(write);
            case Command.BindSession bind -> bindSession(bind);
            case Command.Reconfigure _ -> membership.onReconfigRejected(entryZxid);
            case Command.DeleteExpiredNode deleteExpired ->
                tree.deleteIfExpired(deleteExpired.path().toString());
            case Command.ExpireSession expire -> {
                ModelSession session = liveSessions.get(expire.sessionId());
                if (session != null && session.connectionZxid == expire.connectionZxid()) {
                    endSession(session);
                    onExpiry.accept(session.id);
                }
            }
            case Command.UpdateSettings update ->
                maxStateBytes = update.settings().maxStateBytes();
        }
    }

    /** Compares a member's tree and sessions with the model's at {@code appliedZxid}. */
    void verifyState(CoordStateMachine state, long appliedZxid, String memberName) {
        Set<Long> sessionIds = state.getSessions().stream().map(Session::getId).collect(Collectors.toSet());
        Map<String, ReplyContent> actualNodes = new HashMap<>();
        state.forEachNode(node -> {
            String path = node.path().toString();
            long ephemeralOwner = node.stat().ephemeralOwner();
            Check.SESSIONS.require(
                    ephemeralOwner == 0 || sessionIds.contains(ephemeralOwner),
                    () -> memberName + " has the ephemeral node " + path + " without its session 0x"
                            + Long.toHexString(ephemeralOwner));
            if (!path.equals("/") && !path.startsWith("/zookeeper")) {
                actualNodes.put(path, ReplyContent.of(ByteBuffer.wrap(node.data()), node.stat()));
            }
        });
        Check.AGREEMENT.requireEqual(tree.getNodesAt(appliedZxid), actualNodes, () -> "the tree of " + memberName);
        Set<Long> expectedIds = allSessions.stream()
                .filter(session -> session.openZxid <= appliedZxid && appliedZxid < session.endZxid)
                .map(session -> session.id)
                .collect(Collectors.toSet());
        Check.AGREEMENT.requireEqual(expectedIds, sessionIds, () -> "the sessions of " + memberName);
    }

    private void bindSession(Command.BindSession bind) {
        ConnectionChecker connection =
                connectionsByAddress.get(bind.identities().getFirst().id());
        ModelSession session = liveSessions.get(bind.sessionId());
        if (session == null && bind instanceof Command.OpenSession) {
            session = new ModelSession(bind.sessionId(), lastAppliedZxid);
            liveSessions.put(session.id, session);
            allSessions.add(session);
        } else if (session == null
                || session.connectionId == bind.connectionId()
                || bind instanceof Command.OpenSession) {
            return;
        }
        session.connection = connection;
        session.sizeBytes = 320
                + bind.identities().stream()
                        .mapToLong(identity -> 256 + 2L * identity.getCharacterCount())
                        .sum();
        session.connectionId = bind.connectionId();
        session.connectionZxid = lastAppliedZxid;
        session.appliedWriteCount = 0;
    }

    private void applyWrite(Command.Write write) {
        ModelSession session = liveSessions.get(write.sessionId());
        if (session == null
                || session.connectionZxid != write.connectionZxid()
                || write.sequence() != session.appliedWriteCount + 1) {
            return;
        }
        ConnectionChecker connection = session.connection;
        if (connection == null) {
            session.appliedWriteCount++;
            tree.executeWrite(decodeInProcessWrite(write.request()), session.id, getMaxTreeBytes());
            return;
        }
        Check.SESSION_ORDER.require(
                connection.connectionId >= session.lastWriteConnectionId,
                () -> "a write of " + connection + " was applied after a write of the later connection "
                        + session.lastWriteConnectionId);
        session.lastWriteConnectionId = connection.connectionId;
        membership.requireNoPendingReconfig(connection);
        int writeIndex = session.appliedWriteCount++;
        connection.onWriteCommitted(writeIndex, lastAppliedZxid, request -> switch (request) {
            case SimulatedRequest.Reconfig reconfig ->
                membership.applyReconfig(reconfig, lastAppliedZxid, connection, writeIndex);
            case SimulatedRequest.CloseSession _ -> {
                endSession(session);
                yield ReplyContent.EMPTY;
            }
            case SimulatedRequest.Create _,
                    SimulatedRequest.Delete _,
                    SimulatedRequest.SetData _,
                    SimulatedRequest.CheckVersion _,
                    SimulatedRequest.Multi _ -> tree.executeWrite(request, session.id, getMaxTreeBytes());
        });
    }

    /** Converts a write of an {@link InProcessClient}, which compares the outcome with what it sent. */
    private static SimulatedRequest.Write decodeInProcessWrite(WriteRequest request) {
        return switch (request) {
            case WriteRequest.Create create ->
                new SimulatedRequest.Create(
                        create.path().toString(),
                        ByteBuffer.wrap(create.data().toByteArray()),
                        SimulatedRequest.Mode.EPHEMERAL_SEQUENTIAL);
            case WriteRequest.SetData set ->
                new SimulatedRequest.SetData(
                        set.path().toString(), ByteBuffer.wrap(set.data().toByteArray()), set.version());
            default -> throw Check.EXACTLY_ONCE.createViolation("no in-process client sent " + request);
        };
    }

    private long getMaxTreeBytes() {
        return maxStateBytes
                - EMPTY_STATE_BYTES
                - liveSessions.values().stream()
                        .mapToLong(session -> session.sizeBytes)
                        .sum();
    }

    private void endSession(ModelSession session) {
        session.endZxid = lastAppliedZxid;
        liveSessions.remove(session.id);
        tree.removeEphemerals(session.id);
    }
}
