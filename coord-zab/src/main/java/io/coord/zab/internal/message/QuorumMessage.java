package io.coord.zab.internal.message;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.membership.QuorumConfig;
import java.nio.ByteBuffer;
import java.util.List;

/** A message between members. Its {@link MessageEnvelope} carries the sender's epoch. */
public sealed interface QuorumMessage {
    /** Returns the size of the entries or snapshot bytes in this message. Only those are subject to flow control. */
    default int getBulkBytes() {
        return 0;
    }

    /** A message that only the leader of the envelope's epoch sends. */
    sealed interface LeaderMessage extends QuorumMessage {}

    /** Asks whether the receiver would vote for the sender (Raft's pre-vote). It binds neither of them to a vote. */
    record PreVoteRequest(long lastZxid) implements QuorumMessage {}

    /** Grants a pre-vote: the sender has no leader, and its last zxid is not higher than the requester's. In version 1, {@code lastZxid} is 0. */
    record PreVoteResponse(long lastZxid) implements QuorumMessage {}

    /** Requests a vote for the sender in the envelope's epoch (Raft's RequestVote). */
    record VoteRequest(long lastZxid) implements QuorumMessage {}

    /** Grants a vote for the envelope's epoch. Sent only after votedFor is synced. */
    record VoteResponse() implements QuorumMessage {}

    /** Rejects a message from an earlier epoch. The envelope carries the sender's current epoch. */
    record StaleEpochResponse() implements QuorumMessage {}

    /**
     * The latest quorum config in the sender's log. A member that missed a membership change uses it only to find peers
     * to connect to; its quorums still come from its own log.
     */
    record MembershipHint(long lastZxid, QuorumConfig config) implements QuorumMessage {}

    /**
     * Replicates the next batches of the log. Without batches it is a heartbeat.
     *
     * @param streamId increases whenever the leader restarts replication from another zxid
     * @param prevZxid the entry before {@code batches}, which the follower's log must contain
     * @param prevEpochId the id of the epoch of {@code prevZxid}, or 0 if it has none
     */
    record AppendEntries(
            long streamId, long prevZxid, long prevEpochId, List<EntryBatch> batches, LeaderCommitInfo commitInfo)
            implements LeaderMessage {
        public long lastZxid() {
            return batches.isEmpty() ? prevZxid : batches.getLast().getLastZxid();
        }

        @Override
        public int getBulkBytes() {
            return EntryBatch.sumEncodedLengths(batches);
        }
    }

    /**
     * The leader state that is piggybacked on every {@link AppendEntries}. It is cumulative, so losing a message is
     * harmless.
     *
     * @param heartbeatSequence a follower acknowledges each new value, which confirms the sender's leadership
     * @param forwardingId the follower's {@link AppendAck#forwardingId} once the leader accepts commands with it;
     *     otherwise 0
     * @param barrierId the ReadIndex response: the follower's read barriers up to this id complete when it has applied
     *     {@code committedZxid}
     * @param digestZxid the zxid at which the leader's state had {@code digest}, or 0
     */
    record LeaderCommitInfo(
            long committedZxid,
            long heartbeatSequence,
            long forwardingId,
            long barrierId,
            long digestZxid,
            long digest) {}

    /**
     * One chunk of the snapshot at {@code zxid} (Raft's InstallSnapshot). Chunk 0 holds the metadata, the following
     * chunks hold the state, and the last chunk is empty.
     *
     * @param snapshotId identifies the chunks, so that a later stream can resume the transfer; 0 in version 1
     */
    record InstallSnapshotChunk(long streamId, long snapshotId, long zxid, int index, boolean last, ByteBuffer bytes)
            implements LeaderMessage {
        @Override
        public int getBulkBytes() {
            return bytes.remaining();
        }
    }

    /** The replication progress of every member, including the leader. It is used only for monitoring. */
    record ProgressReport(List<ReplicaStatus.MemberProgress> members) implements QuorumMessage {}

    /** Transfers leadership: the receiver has the leader's entire log, and must start an election immediately. */
    record TimeoutNow() implements LeaderMessage {}

    /** Tells a follower whose digest differs that a quorum agrees with the leader. Version 1 lacks this message. */
    record Resynchronize() implements LeaderMessage {}

    /**
     * Reports a follower's progress to the leader.
     *
     * @param matchZxid the highest zxid of the leader's log that the follower has synced
     * @param heartbeatSequence the highest {@link LeaderCommitInfo#heartbeatSequence} received
     * @param forwardingId increases each time the sender becomes a follower
     * @param forwardCount the number of {@link ForwardRequest}s sent with {@code forwardingId}, so that the leader
     *     detects a lost one
     * @param snapshotChunkCount the number of chunks of the snapshot in {@code snapshotStreamId} that the follower has
     *     written
     * @param backpressure whether the follower asks the leader to propose slowly
     */
    record AppendAck(
            long matchZxid,
            long heartbeatSequence,
            long forwardingId,
            long forwardCount,
            long snapshotStreamId,
            int snapshotChunkCount,
            DigestReport digestReport,
            boolean backpressure)
            implements QuorumMessage {}

    /**
     * Rejects a message of {@code streamId} that does not continue the follower's log or snapshot. The leader restarts
     * replication after {@code hintZxid}.
     */
    record AppendReject(long streamId, long hintZxid) implements QuorumMessage {}

    /**
     * Forwards a follower's commands and ReadIndex requests to the leader.
     *
     * @param sequence numbers the requests of one {@code forwardingId}, from 1
     * @param commands entries in the log's encoding; their zxids are ignored
     * @param barrierId the newest read barrier, which is ordered after {@code commands}, or 0
     */
    record ForwardRequest(
            long forwardingId, long sequence, List<EntryBatch> commands, long barrierId, List<byte[]> barrierPayloads)
            implements QuorumMessage {
        @Override
        public int getBulkBytes() {
            return EntryBatch.sumEncodedLengths(commands);
        }
    }

    /** Passes {@code payload} to the leader's application, ahead of any queued command. Version 1 lacks this message. */
    record ConfirmRequest(long requestId, byte[] payload) implements QuorumMessage {}

    /** Returns the application's response, once a quorum has acknowledged a heartbeat that followed the request. */
    record ConfirmResponse(long requestId, byte[] payload) implements QuorumMessage {}

    /** Carries only the {@link LinkOffsets} of its envelope. Version 1 lacks this message. */
    record WindowUpdate() implements QuorumMessage {}
}
