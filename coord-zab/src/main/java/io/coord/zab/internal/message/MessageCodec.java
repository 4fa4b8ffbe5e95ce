package io.coord.zab.internal.message;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.AppendReject;
import io.coord.zab.internal.message.QuorumMessage.ConfirmRequest;
import io.coord.zab.internal.message.QuorumMessage.ConfirmResponse;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.message.QuorumMessage.InstallSnapshotChunk;
import io.coord.zab.internal.message.QuorumMessage.LeaderCommitInfo;
import io.coord.zab.internal.message.QuorumMessage.MembershipHint;
import io.coord.zab.internal.message.QuorumMessage.PreVoteRequest;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import io.coord.zab.internal.message.QuorumMessage.ProgressReport;
import io.coord.zab.internal.message.QuorumMessage.Resynchronize;
import io.coord.zab.internal.message.QuorumMessage.StaleEpochResponse;
import io.coord.zab.internal.message.QuorumMessage.TimeoutNow;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.message.QuorumMessage.WindowUpdate;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes and decodes frames. A frame is the envelope's fields, a type byte and the message's fields, all big-endian,
 * followed by any batches or snapshot bytes up to its end. Those are never copied, in either direction.
 *
 * <p>From version 2 on, a {@link FrameChecksum} comes first, and each batch is preceded by its own checksum.
 */
public final class MessageCodec {
    private static final byte PRE_VOTE_REQUEST = 1;
    private static final byte PRE_VOTE_RESPONSE = 2;
    private static final byte VOTE_REQUEST = 3;
    private static final byte VOTE_RESPONSE = 4;
    private static final byte STALE_EPOCH_RESPONSE = 5;
    private static final byte APPEND_ENTRIES = 6;
    private static final byte INSTALL_SNAPSHOT_CHUNK = 7;
    private static final byte TIMEOUT_NOW = 8;
    private static final byte APPEND_ACK = 9;
    private static final byte APPEND_REJECT = 10;
    private static final byte FORWARD_REQUEST = 11;
    private static final byte MEMBERSHIP_HINT = 12;
    private static final byte PROGRESS_REPORT = 13;
    private static final byte RESYNCHRONIZE = 14;
    private static final byte CONFIRM_REQUEST = 15;
    private static final byte CONFIRM_RESPONSE = 16;
    private static final byte WINDOW_UPDATE = 17;

    private static final int MEMBER_PROGRESS_BYTES = Integer.BYTES + Long.BYTES + 3;

    /** An upper bound on the size of the envelope and the fixed fields of any message. */
    private static final int MAX_HEADER_BYTES = 128;

    private static final MessageCodec VERSION_1 = new MessageCodec(false);
    private static final MessageCodec VERSION_2 = new MessageCodec(true);

    private final boolean isVersion2;

    private MessageCodec(boolean isVersion2) {
        this.isVersion2 = isVersion2;
    }

    /** Returns the codec of a link with the given {@link FeatureLevel}. */
    public static MessageCodec forVersion(int version) {
        return version >= FeatureLevel.INTEGRITY_CHECKS ? VERSION_2 : VERSION_1;
    }

    /** Encodes {@code envelope} as the buffers of one frame. */
    public ByteBuffer[] encode(MessageEnvelope envelope) {
        ByteBuffer[] buffers = encodeEnvelope(envelope);
        if (isVersion2) {
            boolean hasBatches =
                    envelope.message() instanceof AppendEntries || envelope.message() instanceof ForwardRequest;
            FrameChecksum.write(buffers, hasBatches ? 1 : buffers.length);
        }
        return buffers;
    }

    private ByteBuffer[] encodeEnvelope(MessageEnvelope envelope) {
        QuorumMessage message = envelope.message();
        ByteBuffer header = ByteBuffer.allocate(MAX_HEADER_BYTES + getBarrierPayloadsLength(message));
        header.position(isVersion2 ? FrameChecksum.BYTES : 0);
        header.putInt(envelope.epoch()).putLong(envelope.ensembleId());
        header.put((byte) (envelope.ensembleIdCommitted() ? 1 : 0))
                .putLong(envelope.bootstrapSnapshotId())
                .putLong(envelope.directoryId());
        putVersion2Field(header, envelope.linkOffsets().sentBytes());
        putVersion2Field(header, envelope.linkOffsets().receivedBytes());
        return switch (message) {
            case AppendEntries append -> encodeAppendEntries(header, append);
            case AppendAck ack -> encodeAppendAck(header, ack);
            case ForwardRequest forward -> encodeForwardRequest(header, forward);
            case InstallSnapshotChunk chunk -> encodeSnapshotChunk(header, chunk);
            case AppendReject reject ->
                composeFrame(
                        header.put(APPEND_REJECT).putLong(reject.streamId()).putLong(reject.hintZxid()));
            case ProgressReport report -> encodeProgressReport(header, report);
            case MembershipHint hint -> encodeMembershipHint(header, hint);
            case PreVoteRequest request ->
                composeFrame(header.put(PRE_VOTE_REQUEST).putLong(request.lastZxid()));
            case VoteRequest request -> composeFrame(header.put(VOTE_REQUEST).putLong(request.lastZxid()));
            case PreVoteResponse response ->
                composeFrame(putVersion2Field(header.put(PRE_VOTE_RESPONSE), response.lastZxid()));
            case VoteResponse _ -> composeFrame(header.put(VOTE_RESPONSE));
            case StaleEpochResponse _ -> composeFrame(header.put(STALE_EPOCH_RESPONSE));
            case TimeoutNow _ -> composeFrame(header.put(TIMEOUT_NOW));
            case Resynchronize _ -> composeFrame(header.put(RESYNCHRONIZE));
            case ConfirmRequest request ->
                composeFrame(header.put(CONFIRM_REQUEST).putLong(request.requestId()), request.payload());
            case ConfirmResponse response ->
                composeFrame(header.put(CONFIRM_RESPONSE).putLong(response.requestId()), response.payload());
            case WindowUpdate _ -> composeFrame(header.put(WINDOW_UPDATE));
        };
    }

    /** Decodes {@code frame}. The result shares the array. */
    public MessageEnvelope decode(byte[] frame) throws MalformedFrameException {
        ByteBuffer in = ByteBuffer.wrap(frame);
        try {
            if (isVersion2) {
                FrameChecksum.verify(in);
            }
            int epoch = in.getInt();
            if (epoch < 0 || epoch == Integer.MAX_VALUE) {
                throw new IllegalArgumentException("epoch " + epoch + " is out of range");
            }
            MessageEnvelope envelope = new MessageEnvelope(
                    epoch,
                    in.getLong(),
                    in.get() != 0,
                    in.getLong(),
                    in.getLong(),
                    new LinkOffsets(readVersion2Field(in), readVersion2Field(in)),
                    readMessage(in, epoch));
            if (in.hasRemaining()) {
                throw new IllegalArgumentException(in.remaining() + " trailing bytes after the message");
            }
            return envelope;
        } catch (BufferUnderflowException e) {
            throw new MalformedFrameException("truncated frame of " + frame.length + " bytes", e);
        } catch (IllegalArgumentException e) {
            throw new MalformedFrameException(String.valueOf(e.getMessage()), e);
        }
    }

    private ByteBuffer[] encodeAppendEntries(ByteBuffer header, AppendEntries append) {
        LeaderCommitInfo commitInfo = append.commitInfo();
        header.put(APPEND_ENTRIES)
                .putLong(append.streamId())
                .putLong(append.prevZxid())
                .putLong(commitInfo.committedZxid())
                .putLong(commitInfo.heartbeatSequence())
                .putLong(commitInfo.forwardingId())
                .putLong(commitInfo.barrierId())
                .putLong(commitInfo.digestZxid())
                .putLong(commitInfo.digest());
        return composeFrame(putVersion2Field(header, append.prevEpochId()), append.batches());
    }

    private ByteBuffer[] encodeAppendAck(ByteBuffer header, AppendAck ack) {
        header.put(APPEND_ACK)
                .putLong(ack.matchZxid())
                .putLong(ack.heartbeatSequence())
                .putLong(ack.forwardingId())
                .putLong(ack.forwardCount())
                .putLong(ack.snapshotStreamId())
                .putInt(ack.snapshotChunkCount());
        if (isVersion2) {
            DigestReport report = ack.digestReport();
            header.putLong(report.zxid()).putLong(report.digest()).put((byte) (report.differs() ? 1 : 0));
            header.put((byte) (ack.backpressure() ? 1 : 0));
        }
        return composeFrame(header);
    }

    private ByteBuffer putVersion2Field(ByteBuffer header, long value) {
        return isVersion2 ? header.putLong(value) : header;
    }

    private long readVersion2Field(ByteBuffer in) {
        return isVersion2 ? in.getLong() : 0;
    }

    private ByteBuffer[] encodeForwardRequest(ByteBuffer header, ForwardRequest forward) {
        header.put(FORWARD_REQUEST)
                .putLong(forward.forwardingId())
                .putLong(forward.sequence())
                .putLong(forward.barrierId())
                .putInt(forward.barrierPayloads().size());
        forward.barrierPayloads()
                .forEach(payload -> header.putInt(payload.length).put(payload));
        return composeFrame(header, forward.commands());
    }

    private ByteBuffer[] encodeSnapshotChunk(ByteBuffer header, InstallSnapshotChunk chunk) {
        putVersion2Field(header.put(INSTALL_SNAPSHOT_CHUNK).putLong(chunk.streamId()), chunk.snapshotId())
                .putLong(chunk.zxid())
                .putInt(chunk.index())
                .put((byte) (chunk.last() ? 1 : 0));
        return new ByteBuffer[] {header.flip(), chunk.bytes().duplicate()};
    }

    private static ByteBuffer[] encodeMembershipHint(ByteBuffer header, MembershipHint hint) {
        return composeFrame(
                header.put(MEMBERSHIP_HINT).putLong(hint.lastZxid()), QuorumConfigCodec.encode(hint.config()));
    }

    private static ByteBuffer[] encodeProgressReport(ByteBuffer header, ProgressReport report) {
        ByteBuffer out = ByteBuffer.allocate(report.members().size() * MEMBER_PROGRESS_BYTES);
        for (ReplicaStatus.MemberProgress progress : report.members()) {
            out.putInt(progress.id()).put((byte) (progress.voter() ? 1 : 0));
            out.putLong(progress.matchZxid()).put((byte) (progress.connected() ? 1 : 0));
            out.put((byte) (progress.synced() ? 1 : 0));
        }
        return new ByteBuffer[] {header.put(PROGRESS_REPORT).flip(), out.flip()};
    }

    private QuorumMessage readMessage(ByteBuffer in, int epoch) {
        byte type = in.get();
        return switch (type) {
            case PRE_VOTE_REQUEST -> new PreVoteRequest(readZxid(in, epoch));
            case PRE_VOTE_RESPONSE -> new PreVoteResponse(isVersion2 ? readZxid(in, epoch) : 0);
            case VOTE_REQUEST -> new VoteRequest(readZxid(in, epoch));
            case VOTE_RESPONSE -> new VoteResponse();
            case STALE_EPOCH_RESPONSE -> new StaleEpochResponse();
            case APPEND_ENTRIES -> readAppendEntries(in, epoch);
            case INSTALL_SNAPSHOT_CHUNK -> readSnapshotChunk(in, epoch);
            case TIMEOUT_NOW -> new TimeoutNow();
            case RESYNCHRONIZE -> new Resynchronize();
            case CONFIRM_REQUEST -> new ConfirmRequest(in.getLong(), QuorumConfigCodec.readBytes(in));
            case CONFIRM_RESPONSE -> new ConfirmResponse(in.getLong(), QuorumConfigCodec.readBytes(in));
            case WINDOW_UPDATE -> new WindowUpdate();
            case APPEND_ACK ->
                new AppendAck(
                        readZxid(in, epoch),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getInt(),
                        isVersion2
                                ? new DigestReport(readZxid(in, epoch), in.getLong(), in.get() != 0)
                                : DigestReport.NONE,
                        isVersion2 && in.get() != 0);
            case APPEND_REJECT -> new AppendReject(in.getLong(), readZxid(in, epoch));
            case MEMBERSHIP_HINT ->
                new MembershipHint(readZxid(in, epoch), QuorumConfigCodec.decode(QuorumConfigCodec.readBytes(in)));
            case PROGRESS_REPORT -> readProgressReport(in);
            case FORWARD_REQUEST -> readForwardRequest(in);
            default -> throw new IllegalArgumentException("unknown message type " + type);
        };
    }

    private AppendEntries readAppendEntries(ByteBuffer in, int epoch) {
        long streamId = in.getLong();
        long prevZxid = readZxid(in, epoch);
        LeaderCommitInfo commitInfo = new LeaderCommitInfo(
                readZxid(in, epoch), in.getLong(), in.getLong(), in.getLong(), readZxid(in, epoch), in.getLong());
        long prevEpochId = readVersion2Field(in);
        List<EntryBatch> batches = readBatches(in);
        long expectedPrevZxid = prevZxid;
        for (EntryBatch batch : batches) {
            boolean isControl = batch.getKind() == EntryBatch.Kind.CONTROL;
            boolean startsEpoch = Zxid.getEpoch(batch.getFirstZxid()) != Zxid.getEpoch(expectedPrevZxid);
            if (batch.getPrevZxid() != expectedPrevZxid) {
                throw new IllegalArgumentException(
                        "batch " + batch + " does not follow zxid " + Zxid.toString(expectedPrevZxid));
            }
            if (startsEpoch ? !isControl : batch.getFirstZxid() != expectedPrevZxid + 1) {
                throw new IllegalArgumentException(
                        "batch " + batch + " leaves a gap after zxid " + Zxid.toString(expectedPrevZxid));
            }
            if (Zxid.getEpoch(batch.getFirstZxid()) > epoch) {
                throw new IllegalArgumentException(
                        "batch " + batch + " is from a later epoch than the envelope's epoch " + epoch);
            }
            if (isControl) {
                QuorumConfigCodec.decode(batch.getFirstEntry());
            }
            expectedPrevZxid = batch.getLastZxid();
        }
        return new AppendEntries(streamId, prevZxid, prevEpochId, batches, commitInfo);
    }

    private InstallSnapshotChunk readSnapshotChunk(ByteBuffer in, int epoch) {
        InstallSnapshotChunk chunk = new InstallSnapshotChunk(
                in.getLong(), readVersion2Field(in), readZxid(in, epoch), in.getInt(), in.get() != 0, in.slice());
        if (chunk.index() == 0 && in.hasRemaining()) {
            byte[] metadata = new byte[in.remaining()];
            in.get(metadata);
            if (QuorumConfigCodec.decodeBootstrapSnapshotId(metadata).isEmpty()) {
                QuorumConfigCodec.decode(metadata);
            }
        }
        in.position(in.limit());
        return chunk;
    }

    private static ProgressReport readProgressReport(ByteBuffer in) {
        List<ReplicaStatus.MemberProgress> members = new ArrayList<>();
        while (in.hasRemaining()) {
            members.add(new ReplicaStatus.MemberProgress(
                    in.getInt(), in.get() != 0, in.getLong(), in.get() != 0, in.get() != 0));
        }
        return new ProgressReport(members);
    }

    private ForwardRequest readForwardRequest(ByteBuffer in) {
        long forwardingId = in.getLong();
        long sequence = in.getLong();
        long barrierId = in.getLong();
        List<byte[]> barrierPayloads = new ArrayList<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            barrierPayloads.add(QuorumConfigCodec.readBytes(in));
        }
        return new ForwardRequest(forwardingId, sequence, readBatches(in), barrierId, barrierPayloads);
    }

    private List<EntryBatch> readBatches(ByteBuffer in) {
        List<EntryBatch> batches = new ArrayList<>(1);
        while (in.hasRemaining()) {
            int checksum = isVersion2 ? in.getInt() : 0;
            EntryBatch batch = EntryBatch.decode(in.array(), in.arrayOffset() + in.position(), in.remaining());
            if (isVersion2 && batch.getChecksum() != checksum) {
                throw new IllegalArgumentException("batch " + batch + " does not match its checksum");
            }
            in.position(in.position() + batch.getEncodedLength());
            batches.add(batch);
        }
        return batches;
    }

    private static long readZxid(ByteBuffer in, int epoch) {
        long zxid = in.getLong();
        if (zxid < 0 || Zxid.getEpoch(zxid) > epoch) {
            throw new IllegalArgumentException("zxid " + Zxid.toString(zxid)
                    + " is negative or from a later epoch than the envelope's epoch " + epoch);
        }
        return zxid;
    }

    private static ByteBuffer[] composeFrame(ByteBuffer header) {
        return new ByteBuffer[] {header.flip()};
    }

    private static ByteBuffer[] composeFrame(ByteBuffer header, byte[] payload) {
        return new ByteBuffer[] {header.putInt(payload.length).flip(), ByteBuffer.wrap(payload)};
    }

    private ByteBuffer[] composeFrame(ByteBuffer header, List<EntryBatch> batches) {
        ByteBuffer[] buffers = new ByteBuffer[1 + 2 * batches.size()];
        int bufferCount = 0;
        buffers[bufferCount++] = header.flip();
        for (EntryBatch batch : batches) {
            ByteBuffer batchHeader = ByteBuffer.allocate(Integer.BYTES + EntryBatch.HEADER_BYTES);
            if (isVersion2) {
                batchHeader.putInt(batch.getChecksum());
            }
            batch.writeHeader(batchHeader);
            buffers[bufferCount++] = batchHeader.flip();
            buffers[bufferCount++] =
                    ByteBuffer.wrap(batch.getArray(), batch.getPayloadOffset(), batch.getPayloadLength());
        }
        return buffers;
    }

    private static int getBarrierPayloadsLength(QuorumMessage message) {
        int length = 0;
        if (message instanceof ForwardRequest forward) {
            for (byte[] payload : forward.barrierPayloads()) {
                length += Integer.BYTES + payload.length;
            }
        }
        return length;
    }
}
