package io.coord.zab.internal.consensus;

import io.coord.zab.internal.membership.ClusterIdentity;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rejects the messages of peers whose data belongs to another ensemble, or started from another snapshot, and of those that do not support the ensemble's feature level. */
final class ClusterIdentityValidator {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterIdentityValidator.class);

    private final int localId;
    private final ReplicatedLog log;
    private final ElectionState election;

    /** The peers whose rejection has been logged. */
    private final Set<Integer> rejectedPeerIds = new HashSet<>();

    ClusterIdentityValidator(int localId, ReplicatedLog log, ElectionState election) {
        this.localId = localId;
        this.log = log;
        this.election = election;
    }

    /**
     * Returns true if the sender's cluster identity allows this member to process the message. If the envelope shows
     * that the ensemble already has data, records that for the election.
     */
    boolean validateSender(int peerId, int linkVersion, MessageEnvelope envelope) {
        int featureLevel = log.getLatestConfig().featureLevel();
        if (linkVersion < featureLevel) {
            if (rejectedPeerIds.add(peerId)) {
                LOG.error(
                        "Member {} rejects member {}, which speaks protocol version {}: the ensemble is at feature level {}."
                                + " Upgrade that member, or remove its coord.maxFeatureLevel.",
                        localId,
                        peerId,
                        linkVersion,
                        featureLevel);
            }
            return false;
        }
        ClusterIdentity localIdentity = log.getLatestConfig().identity();
        if (!localIdentity.ensembleIdCommitted()
                && localIdentity
                        .bootstrapSnapshot()
                        .conflictsWith(envelope.bootstrapSnapshotId(), envelope.ensembleId() != 0)) {
            if (rejectedPeerIds.add(peerId)) {
                LOG.error(
                        "Member {} rejects member {}, whose data did not start from the snapshot that was imported or"
                                + " restored here (bootstrapSnapshotId={}, expected {}). Empty the data directory of the"
                                + " member that has the wrong data.",
                        localId,
                        peerId,
                        Long.toHexString(envelope.bootstrapSnapshotId()),
                        Long.toHexString(localIdentity.bootstrapSnapshot().id()));
            }
            return false;
        }
        if (envelope.ensembleIdCommitted()) {
            election.markEnsembleBootstrapped();
        }
        if (envelope.ensembleIdCommitted() || envelope.bootstrapSnapshotId() != 0) {
            election.markEnsembleExists();
        }
        if (!localIdentity.ensembleIdCommitted() || localIdentity.ensembleId() == envelope.ensembleId()) {
            return true;
        }
        if (!envelope.ensembleIdCommitted()) {
            // The peer may still join. But every legitimate leader has the committed ensemble id, and any other leader
            // would overwrite this log.
            QuorumMessage message = envelope.message();
            return !(message instanceof QuorumMessage.LeaderMessage
                    || message instanceof QuorumMessage.VoteRequest
                    || message instanceof QuorumMessage.PreVoteRequest);
        }
        if (rejectedPeerIds.add(peerId)) {
            LOG.error(
                    "Member {} rejects member {}, whose data belongs to another ensemble (ensembleId={}, expected {})."
                            + " Check its address, or empty the data directory of the member that is in the wrong ensemble.",
                    localId,
                    peerId,
                    Long.toHexString(envelope.ensembleId()),
                    Long.toHexString(localIdentity.ensembleId()));
        }
        return false;
    }
}
