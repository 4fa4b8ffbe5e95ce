package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.ReplicaContext;
import io.coord.zab.internal.membership.ClusterIdentity;
import io.coord.zab.internal.message.MessageCodec;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;

/** Sends messages to peers, each in an envelope with the member's current epoch and cluster identity. */
final class MessageSender {
    private final long directoryId;
    private final ReplicatedLog log;
    private final ElectionState election;
    private final PeerLivenessTracker liveness;
    private final ReplicaContext context;
    private long lastStreamId;

    MessageSender(
            long directoryId,
            ReplicatedLog log,
            ElectionState election,
            PeerLivenessTracker liveness,
            ReplicaContext context) {
        this.directoryId = directoryId;
        this.log = log;
        this.election = election;
        this.liveness = liveness;
        this.context = context;
    }

    /** Sends {@code message}, or drops it if {@code peerId} has no link that supports the ensemble's feature level. */
    void sendMessage(int peerId, QuorumMessage message) {
        PeerLink link = liveness.findLink(peerId);
        if (link != null && link.getVersion() >= log.getLatestConfig().featureLevel()) {
            ClusterIdentity identity = log.getLatestConfig().identity();
            MessageEnvelope envelope = new MessageEnvelope(
                    election.getEpoch(),
                    identity.ensembleId(),
                    identity.ensembleIdCommitted(),
                    identity.bootstrapSnapshot().id(),
                    directoryId,
                    link.onSend(message.getBulkBytes()),
                    message);
            context.send(peerId, MessageCodec.forVersion(link.getVersion()).encode(envelope));
        }
    }

    /** Reports to each peer the bulk bytes received from it, unless another message has just done so. */
    void sendWindowUpdates() {
        liveness.forEachLink((peerId, link) -> {
            if (link.needsWindowUpdate()) {
                sendMessage(peerId, new QuorumMessage.WindowUpdate());
            }
        });
    }

    void sendMembershipHint(int peerId) {
        sendMessage(peerId, new QuorumMessage.MembershipHint(log.getLastZxid(), log.getLatestConfig()));
    }

    /** Chooses a random first id, to keep stream ids and forwarding ids distinct from those before a restart. */
    void randomizeStreamIds() {
        lastStreamId = context.getRandom().nextLong() >>> 2;
    }

    /** Returns a new stream id or forwarding id, which is higher than every earlier one. */
    long allocateStreamId() {
        return ++lastStreamId;
    }
}
