package io.coord.server.internal.simulation;

import io.coord.zab.internal.log.Zxid;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Checks each reply and watch event of one client connection against the {@link ReferenceModel} as it arrives. */
final class ConnectionChecker {
    /** A canonical order for comparison, since the events of one entry may arrive in any order. */
    private static final Comparator<NodeChange> EVENT_ORDER = Comparator.comparingLong(NodeChange::zxid)
            .thenComparing(NodeChange::path)
            .thenComparing(NodeChange::type);

    private static final class SentRequest {
        final int xid;
        final SimulatedRequest request;
        final long committedZxidAtSend;

        /** The zxid at which this write was committed, or 0. */
        long zxid;

        ReplyContent expectedReply;

        SentRequest(int xid, SimulatedRequest request, long committedZxidAtSend) {
            this.xid = xid;
            this.request = request;
            this.committedZxidAtSend = committedZxidAtSend;
        }
    }

    final int connectionId;
    final InetAddress address;

    private final ReferenceModel model;
    private final ArrayDeque<SentRequest> pendingRequests = new ArrayDeque<>();
    private final List<SentRequest> writes = new ArrayList<>();
    private final ModelWatchSet watches = new ModelWatchSet();
    private final List<NodeChange> receivedEvents = new ArrayList<>();
    private final List<NodeChange> expectedEvents = new ArrayList<>();
    private int repliedWriteCount;
    private int nextChangeIndex;
    private long lastZxid;

    ConnectionChecker(ReferenceModel model, int connectionId, long lastZxidSeen) {
        this.model = model;
        this.connectionId = connectionId;
        lastZxid = lastZxidSeen;
        nextChangeIndex = model.tree.getChanges().size();
        try {
            address = InetAddress.getByAddress(
                    ByteBuffer.allocate(4).putInt(10 << 24 | connectionId).array());
        } catch (UnknownHostException e) {
            throw new UncheckedIOException(e);
        }
    }

    int getPendingRequestCount() {
        return pendingRequests.size();
    }

    void onRequestSent(int xid, SimulatedRequest request) {
        SentRequest sentRequest = new SentRequest(xid, request, model.getLastAppliedZxid());
        pendingRequests.add(sentRequest);
        if (request instanceof SimulatedRequest.Write) {
            writes.add(sentRequest);
        }
    }

    /**
     * Records that this connection's write at {@code writeIndex} was committed at {@code zxid}, and computes its
     * expected reply with {@code executor}.
     */
    void onWriteCommitted(int writeIndex, long zxid, Function<SimulatedRequest.Write, ReplyContent> executor) {
        Check.EXACTLY_ONCE.require(
                writeIndex < writes.size(),
                () -> "the log has write " + (writeIndex + 1) + " of " + this + ", which sent only " + writes.size());
        SentRequest sentRequest = writes.get(writeIndex);
        sentRequest.zxid = zxid;
        sentRequest.expectedReply = executor.apply((SimulatedRequest.Write) sentRequest.request);
    }

    void onWatchEvent(NodeChange event) {
        boolean inOrder = receivedEvents.isEmpty() || receivedEvents.getLast().zxid() <= event.zxid();
        Check.WATCHES.require(inOrder, () -> this + " received " + event + " after " + receivedEvents);
        receivedEvents.add(event);
    }

    void onPingReply(long zxid) {
        advanceTo(zxid);
        verifyEvents();
    }

    /** Returns the oldest pending request, and checks that it has this {@code xid}. */
    SimulatedRequest getPendingRequest(int xid) {
        SentRequest oldestRequest = pendingRequests.peek();
        Check.SESSION_ORDER.require(
                oldestRequest != null && oldestRequest.xid == xid,
                () -> this + " received the reply with xid " + xid + " out of order");
        return oldestRequest.request;
    }

    void onReply(long zxid, ReplyContent reply) {
        SentRequest sentRequest = pendingRequests.remove();
        Supplier<String> description =
                () -> "the reply at " + Zxid.toString(zxid) + " to " + sentRequest.request + " on " + this;
        if (sentRequest.request instanceof SimulatedRequest.Write) {
            repliedWriteCount++;
            Check.EXACTLY_ONCE.require(
                    sentRequest.zxid == zxid,
                    () -> description.get() + ", which was executed at " + Zxid.toString(sentRequest.zxid));
        } else {
            long nextWriteZxid = repliedWriteCount < writes.size() ? writes.get(repliedWriteCount).zxid : 0;
            Check.SESSION_ORDER.require(
                    nextWriteZxid == 0 || zxid < nextWriteZxid,
                    () -> description.get() + " reflects the later write at " + Zxid.toString(nextWriteZxid));
            sentRequest.expectedReply = model.tree.executeRead(sentRequest.request, zxid);
        }
        advanceTo(zxid);
        Check.LINEARIZABILITY.requireEqual(sentRequest.expectedReply, reply, description);
        switch (sentRequest.request) {
            case SimulatedRequest.Sync _ ->
                Check.LINEARIZABILITY.require(
                        zxid >= sentRequest.committedZxidAtSend,
                        () -> description.get() + " precedes committed zxid "
                                + Zxid.toString(sentRequest.committedZxidAtSend));
            case SimulatedRequest.SetWatches setWatches ->
                setWatches.watches().forEach(watch -> restoreWatch(watch, setWatches.relativeZxid()));
            case SimulatedRequest.Write _,
                    SimulatedRequest.GetData _,
                    SimulatedRequest.Exists _,
                    SimulatedRequest.GetChildren _,
                    SimulatedRequest.AddWatch _ -> {}
        }
        verifyEvents();
        watches.registerWatch(sentRequest.request, reply);
    }

    private void advanceTo(long zxid) {
        Check.SESSION_ORDER.require(
                zxid >= lastZxid,
                () -> "the zxid of " + this + " decreased from " + Zxid.toString(lastZxid) + " to "
                        + Zxid.toString(zxid));
        lastZxid = zxid;
        List<NodeChange> changes = model.tree.getChanges();
        while (nextChangeIndex < changes.size() && changes.get(nextChangeIndex).zxid() <= zxid) {
            NodeChange change = changes.get(nextChangeIndex++);
            if (watches.triggerWatches(change)) {
                expectedEvents.add(change);
            }
        }
    }

    /**
     * Restores a watch from an earlier connection, or expects its event immediately if the client missed a change after
     * {@code relativeZxid}.
     */
    private void restoreWatch(ModelWatchSet.Watch watch, long relativeZxid) {
        ModelNode node = model.tree.getNodeAt(watch.path(), lastZxid);
        NodeChange.Type missedType = switch (watch.kind()) {
            case DATA ->
                node == null
                        ? NodeChange.Type.DELETED
                        : node.stat().mzxid() > relativeZxid ? NodeChange.Type.DATA : null;
            case CHILDREN ->
                node == null
                        ? NodeChange.Type.DELETED
                        : node.stat().pzxid() > relativeZxid ? NodeChange.Type.CHILDREN : null;
            case EXISTENCE -> node == null ? null : NodeChange.Type.CREATED;
            case PERSISTENT, RECURSIVE -> null;
        };
        if (missedType == null) {
            watches.add(watch);
        } else {
            expectedEvents.add(new NodeChange(NodeChange.MISSED_EVENT_ZXID, missedType, watch.path()));
        }
    }

    private void verifyEvents() {
        expectedEvents.sort(EVENT_ORDER);
        receivedEvents.sort(EVENT_ORDER);
        Check.WATCHES.requireEqual(
                expectedEvents, receivedEvents, () -> "the events of " + this + " up to " + Zxid.toString(lastZxid));
        expectedEvents.clear();
        receivedEvents.clear();
    }

    @Override
    public String toString() {
        return "connection " + connectionId;
    }
}
