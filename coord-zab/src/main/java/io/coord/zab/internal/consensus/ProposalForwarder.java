package io.coord.zab.internal.consensus;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Forwards a follower's commands and ReadIndex requests to its leader, in order and as fast as the link delivers them. */
final class ProposalForwarder {
    private record ReadIndexResponse(long barrierId, long readZxid) {}

    /** A request that has no sequence number yet. */
    private record QueuedRequest(List<EntryBatch> commands, long barrierId, List<byte[]> barrierPayloads) {}

    private final int leaderId;
    private final PeerLink link;
    private final ArrayDeque<QueuedRequest> queuedRequests = new ArrayDeque<>();
    private final MessageSender sender;
    private final ProtocolLimits limits;
    private final long forwardingId;
    private final EntryBatchBuilder commands = new EntryBatchBuilder();
    private final List<byte[]> barrierPayloads = new ArrayList<>();
    private final ArrayDeque<ReadIndexResponse> confirmedBarriers = new ArrayDeque<>();
    private long unsentBarrierId;
    private long confirmedBarrierId;
    private long forwardCount;

    ProposalForwarder(int leaderId, PeerLink link, MessageSender sender, ProtocolLimits limits) {
        this.leaderId = leaderId;
        this.link = link;
        this.sender = sender;
        this.limits = limits;
        forwardingId = sender.allocateStreamId();
    }

    long getForwardingId() {
        return forwardingId;
    }

    /** Returns the number of requests sent with this forwarding id. */
    long getForwardCount() {
        return forwardCount;
    }

    void submitCommand(byte[] command, int offset, int length) {
        if (length > limits.batchBytes() - commands.getPayloadLength()) {
            sealRequest();
        }
        commands.add(command, offset, length);
    }

    void requestReadBarrier(long barrierId, byte[] payload) {
        unsentBarrierId = barrierId;
        if (payload.length > 0) {
            barrierPayloads.add(payload);
        }
    }

    /** Sends as many requests as the link accepts. Commands accumulate in the last one meanwhile. */
    void flush() {
        while (link.hasCapacity()) {
            if (queuedRequests.isEmpty()) {
                sealRequest();
            }
            QueuedRequest request = queuedRequests.poll();
            if (request == null) {
                return;
            }
            sender.sendMessage(
                    leaderId,
                    new ForwardRequest(
                            forwardingId,
                            ++forwardCount,
                            request.commands(),
                            request.barrierId(),
                            request.barrierPayloads()));
        }
    }

    private void sealRequest() {
        if (commands.isEmpty() && unsentBarrierId == 0) {
            return;
        }
        List<EntryBatch> batches = commands.isEmpty() ? List.of() : List.of(commands.build(0, 1, 0));
        queuedRequests.add(new QueuedRequest(batches, unsentBarrierId, List.copyOf(barrierPayloads)));
        unsentBarrierId = 0;
        barrierPayloads.clear();
    }

    /**
     * Records that the leader confirmed the barriers up to {@code barrierId}. They complete once {@code readZxid} is
     * applied locally.
     */
    void onReadIndexResponse(long barrierId, long readZxid) {
        if (barrierId > confirmedBarrierId) {
            confirmedBarrierId = barrierId;
            confirmedBarriers.add(new ReadIndexResponse(barrierId, readZxid));
        }
    }

    /** Completes the barriers whose read zxid is at most {@code appliedZxid}. Returns the newest one's id, or 0. */
    long completeReadBarriers(long appliedZxid) {
        long barrierId = 0;
        while (!confirmedBarriers.isEmpty() && confirmedBarriers.getFirst().readZxid() <= appliedZxid) {
            barrierId = confirmedBarriers.remove().barrierId();
        }
        return barrierId;
    }
}
