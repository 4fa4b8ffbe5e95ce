package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.message.MalformedFrameException;
import io.coord.zab.internal.message.MessageCodec;
import io.coord.zab.internal.message.MessageEnvelope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * Links between numbered nodes, which open and close like TCP connections and reconnect automatically. Unlike TCP, an
 * open link can silently drop, duplicate, reorder and corrupt frames.
 */
public final class SimulatedNetwork {
    /** Receives a node's network events, on the thread passed to {@link #attachNode}. */
    public interface Endpoint {
        /** Returns the highest protocol version that the node speaks. */
        int getMaxVersion();

        void onLinkUp(int peerId, int version);

        void onLinkDown(int peerId);

        void onFrameReceived(int peerId, byte[] frame);

        void onPartialFrame(int peerId);
    }

    /** The probabilities that a frame is dropped, duplicated or reordered, and its maximum delay. */
    public record LinkQuality(
            double lossProbability, double duplicationProbability, double reorderProbability, long maxDelayMicros) {
        public static final LinkQuality RELIABLE = new LinkQuality(0, 0, 0, 300);
    }

    private record Direction(int fromId, int toId) {}

    private static final class AttachedNode {
        final int id;
        final SimulatedThread thread;
        final Endpoint endpoint;

        /** This node's view of its links, which lags behind {@code openLinks}. */
        final Map<Integer, SimulatedLink> links = new TreeMap<>();

        Set<Integer> peerIds = Set.of();

        AttachedNode(int id, SimulatedThread thread, Endpoint endpoint) {
            this.id = id;
            this.thread = thread;
            this.endpoint = endpoint;
        }
    }

    private static final class SimulatedLink {
        final AttachedNode lowNode;
        final AttachedNode highNode;
        final long[] lastArrivalMicros = new long[2];
        final long[] transmissionEndMicros = new long[2];

        SimulatedLink(AttachedNode lowNode, AttachedNode highNode) {
            this.lowNode = lowNode;
            this.highNode = highNode;
        }

        int getVersion() {
            return Math.min(lowNode.endpoint.getMaxVersion(), highNode.endpoint.getMaxVersion());
        }

        AttachedNode getOtherEnd(AttachedNode node) {
            return node == lowNode ? highNode : lowNode;
        }
    }

    private static final long MIN_DELAY_MICROS = 50;
    private static final long PACKET_INTERVAL_MICROS = 20_000;

    private final Scheduler scheduler;
    private final Map<Integer, AttachedNode> nodes = new TreeMap<>();
    private final Map<Direction, SimulatedLink> openLinks = new HashMap<>();
    private final List<Direction> blockedDirections = new ArrayList<>();
    private LinkQuality linkQuality = LinkQuality.RELIABLE;
    private BooleanSupplier corruptionTrigger = () -> false;
    private boolean reconnectScheduled;
    private long bytesPerSecond = Long.MAX_VALUE;
    private long maxQueueingMicros;
    private long framesSent;
    private long bytesSent;

    public SimulatedNetwork(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Attaches a node. It has no links until {@link #setPeers} is called. */
    public void attachNode(int id, SimulatedThread thread, Endpoint endpoint) {
        nodes.put(id, new AttachedNode(id, thread, endpoint));
    }

    /**
     * Detaches a node.
     *
     * @param closeLinks true to notify the peers, as after a process crash; false not to, as after a power loss
     */
    public void detachNode(int id, boolean closeLinks) {
        AttachedNode node = nodes.remove(id);
        for (AttachedNode otherNode : nodes.values()) {
            SimulatedLink link = openLinks.remove(createLinkKey(id, otherNode.id));
            if (link != null && closeLinks) {
                scheduleDelivery(link, node, false, () -> closeLinkEnd(otherNode, link));
            }
        }
    }

    /** Sets the nodes to which node {@code id} keeps links. A link opens only if both ends list each other. */
    public void setPeers(int id, Set<Integer> peerIds) {
        AttachedNode node = nodes.get(id);
        node.peerIds = Set.copyOf(peerIds);
        for (int otherId : nodes.keySet()) {
            SimulatedLink link = openLinks.get(createLinkKey(id, otherId));
            if (link != null && !peerIds.contains(otherId)) {
                closeLink(node, link);
            }
        }
        scheduleReconnect();
    }

    public void sendFrame(int fromId, int toId, ByteBuffer... parts) {
        AttachedNode sender = nodes.get(fromId);
        SimulatedLink link = sender.links.get(toId);
        if (link == null) {
            return;
        }
        byte[] frame = concatenateBuffers(parts);
        framesSent++;
        bytesSent += frame.length;
        if (link.getVersion() >= FeatureLevel.INTEGRITY_CHECKS && corruptionTrigger.getAsBoolean()) {
            frame[(int) scheduler.randomBetween(0, frame.length - 1)] ^= (byte) (1 << scheduler.randomBetween(0, 7));
        }
        AttachedNode receiver = link.getOtherEnd(sender);
        transmitFrame(link, sender, frame.length);
        int copyCount = scheduler.randomBoolean(linkQuality.lossProbability())
                ? 0
                : scheduler.randomBoolean(linkQuality.duplicationProbability()) ? 2 : 1;
        for (int i = 0; i < copyCount; i++) {
            scheduleDelivery(link, sender, scheduler.randomBoolean(linkQuality.reorderProbability()), () -> {
                if (receiver.links.get(fromId) == link) {
                    receiver.endpoint.onFrameReceived(fromId, frame);
                }
            });
        }
    }

    /** Closes the link from {@code fromId} to {@code toId}, if it is open at {@code fromId}. */
    public void resetLink(int fromId, int toId) {
        AttachedNode node = nodes.get(fromId);
        SimulatedLink link = node == null ? null : node.links.get(toId);
        if (link != null) {
            closeLink(node, link);
        }
    }

    /**
     * Flips a bit in each frame for which {@code trigger} returns true, until the returned action is run. Links of
     * version 1 are exempt, because they have no checksums.
     */
    public Runnable corruptFrames(BooleanSupplier trigger) {
        corruptionTrigger = trigger;
        return () -> corruptionTrigger = () -> false;
    }

    /** Decodes a frame of either version. */
    public static MessageEnvelope decodeFrame(byte[] frame) {
        try {
            return MessageCodec.forVersion(frame[0] < 0 ? FeatureLevel.INTEGRITY_CHECKS : FeatureLevel.INITIAL)
                    .decode(frame);
        } catch (MalformedFrameException e) {
            throw new AssertionError("A member sent a malformed frame", e);
        }
    }

    public void setLinkQuality(LinkQuality linkQuality) {
        this.linkQuality = linkQuality;
    }

    /** Limits each direction of every link, with an unbounded queue, until the returned action is run. */
    public Runnable limitBandwidth(long newBytesPerSecond) {
        bytesPerSecond = newBytesPerSecond;
        return () -> bytesPerSecond = Long.MAX_VALUE;
    }

    /** Returns the longest time that a frame has waited for earlier frames to be transmitted. */
    public long getMaxQueueingMicros() {
        return maxQueueingMicros;
    }

    /** Silently drops all traffic from {@code fromId} to {@code toId}, until the returned action is run. */
    public Runnable partitionOneWay(int fromId, int toId) {
        Direction direction = new Direction(fromId, toId);
        blockedDirections.add(direction);
        return () -> {
            blockedDirections.remove(direction);
            scheduleReconnect();
        };
    }

    /** Silently drops all traffic between two groups of nodes, until the returned action is run. */
    public Runnable partition(List<Integer> firstGroup, List<Integer> secondGroup) {
        List<Runnable> repairs = new ArrayList<>();
        for (int firstId : firstGroup) {
            for (int secondId : secondGroup) {
                repairs.add(partitionOneWay(firstId, secondId));
                repairs.add(partitionOneWay(secondId, firstId));
            }
        }
        return () -> repairs.forEach(Runnable::run);
    }

    public long getFramesSent() {
        return framesSent;
    }

    public long getBytesSent() {
        return bytesSent;
    }

    public static byte[] concatenateBuffers(ByteBuffer... parts) {
        int length = 0;
        for (ByteBuffer part : parts) {
            length += part.remaining();
        }
        ByteBuffer frame = ByteBuffer.allocate(length);
        for (ByteBuffer part : parts) {
            frame.put(part.duplicate());
        }
        return frame.array();
    }

    /** Occupies the link with a frame, and lets the receiver see its bytes arrive meanwhile. */
    private void transmitFrame(SimulatedLink link, AttachedNode sender, int frameBytes) {
        int senderIndex = sender == link.lowNode ? 0 : 1;
        AttachedNode receiver = link.getOtherEnd(sender);
        long queueingMicros = Math.max(0, link.transmissionEndMicros[senderIndex] - scheduler.getTimeMicros());
        long transmissionMicros = frameBytes * 1_000_000L / bytesPerSecond;
        maxQueueingMicros = Math.max(maxQueueingMicros, queueingMicros);
        link.transmissionEndMicros[senderIndex] = scheduler.getTimeMicros() + queueingMicros + transmissionMicros;
        for (long micros = PACKET_INTERVAL_MICROS; micros < transmissionMicros; micros += PACKET_INTERVAL_MICROS) {
            scheduler.schedule(
                    queueingMicros + micros,
                    () -> receiver.thread.execute(() -> {
                        if (receiver.links.get(sender.id) == link && !isPartitioned(sender.id, receiver.id)) {
                            receiver.endpoint.onPartialFrame(sender.id);
                        }
                    }));
        }
    }

    private void closeLink(AttachedNode node, SimulatedLink link) {
        AttachedNode otherNode = link.getOtherEnd(node);
        openLinks.remove(createLinkKey(node.id, otherNode.id), link);
        node.thread.execute(() -> closeLinkEnd(node, link));
        scheduleDelivery(link, node, false, () -> closeLinkEnd(otherNode, link));
        scheduleReconnect();
    }

    private void closeLinkEnd(AttachedNode node, SimulatedLink link) {
        int peerId = link.getOtherEnd(node).id;
        if (node.links.remove(peerId, link)) {
            node.endpoint.onLinkDown(peerId);
        }
    }

    private void scheduleDelivery(SimulatedLink link, AttachedNode sender, boolean reordered, Runnable delivery) {
        AttachedNode receiver = link.getOtherEnd(sender);
        if (isPartitioned(sender.id, receiver.id)) {
            return;
        }
        int senderIndex = sender == link.lowNode ? 0 : 1;
        long delayMicros = scheduler.randomBetween(MIN_DELAY_MICROS, linkQuality.maxDelayMicros());
        long arrivalMicros = Math.max(
                Math.max(scheduler.getTimeMicros(), link.transmissionEndMicros[senderIndex]) + delayMicros,
                link.lastArrivalMicros[senderIndex]);
        if (reordered) {
            arrivalMicros +=
                    scheduler.randomBetween(0, Scheduler.millisToMicros(scheduler.randomBoolean(0.1) ? 1500 : 20));
        } else {
            link.lastArrivalMicros[senderIndex] = arrivalMicros;
        }
        scheduler.schedule(arrivalMicros - scheduler.getTimeMicros(), () -> receiver.thread.execute(delivery));
    }

    private void scheduleReconnect() {
        if (!reconnectScheduled) {
            reconnectScheduled = true;
            scheduler.schedule(scheduler.randomBetween(200, 3000), this::reconnectLinks);
        }
    }

    private void reconnectLinks() {
        reconnectScheduled = false;
        for (AttachedNode lowNode : nodes.values()) {
            for (AttachedNode highNode : nodes.values()) {
                if (lowNode.id < highNode.id
                        && !openLinks.containsKey(createLinkKey(lowNode.id, highNode.id))
                        && canConnect(lowNode, highNode)
                        && canConnect(highNode, lowNode)) {
                    SimulatedLink link = new SimulatedLink(lowNode, highNode);
                    openLinks.put(createLinkKey(lowNode.id, highNode.id), link);
                    lowNode.thread.execute(() -> openLinkEnd(lowNode, link));
                    highNode.thread.execute(() -> openLinkEnd(highNode, link));
                }
            }
        }
    }

    private void openLinkEnd(AttachedNode node, SimulatedLink link) {
        int peerId = link.getOtherEnd(node).id;
        if (node.links.put(peerId, link) != null) {
            node.endpoint.onLinkDown(peerId);
        }
        node.endpoint.onLinkUp(peerId, link.getVersion());
    }

    private boolean canConnect(AttachedNode source, AttachedNode destination) {
        return source.peerIds.contains(destination.id) && !isPartitioned(source.id, destination.id);
    }

    private boolean isPartitioned(int fromId, int toId) {
        return !blockedDirections.isEmpty() && blockedDirections.contains(new Direction(fromId, toId));
    }

    private static Direction createLinkKey(int firstId, int secondId) {
        return new Direction(Math.min(firstId, secondId), Math.max(firstId, secondId));
    }
}
