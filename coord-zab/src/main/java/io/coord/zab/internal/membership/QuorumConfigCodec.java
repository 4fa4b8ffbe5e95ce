package io.coord.zab.internal.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.SnapshotInfo;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The encoding of a {@link QuorumConfig} in control entries and snapshot metadata. It begins with the feature level. */
public final class QuorumConfigCodec {
    private static final int BOOTSTRAP_SNAPSHOT_ID_BYTES = 1 + Long.BYTES;

    private QuorumConfigCodec() {}

    public static byte[] encode(QuorumConfig config) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(config.featureLevel());
            out.writeLong(config.identity().ensembleId());
            out.writeBoolean(config.identity().ensembleIdCommitted());
            out.writeLong(config.identity().unsafeRecoveryZxid());
            out.write(encodeBootstrapSnapshotId(config.identity().bootstrapSnapshot()));
            writeMembership(out, config.membership());
            out.writeLong(config.membershipZxid());
            writeOptionalMembership(out, config.incomingMembership());
            writeOptionalMembership(out, config.membershipToRestore());
            out.writeInt(config.directoryIds().size());
            for (Map.Entry<Integer, Long> entry : config.directoryIds().entrySet()) {
                out.writeInt(entry.getKey());
                out.writeLong(entry.getValue());
            }
            if (config.featureLevel() >= FeatureLevel.INTEGRITY_CHECKS) {
                writeEpochHistory(out, config.epochHistory());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * Decodes a quorum config.
     *
     * @throws IllegalArgumentException if {@code bytes} is not exactly one encoded config
     */
    public static QuorumConfig decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            int featureLevel = in.get();
            if (featureLevel < FeatureLevel.INITIAL || featureLevel > FeatureLevel.LATEST) {
                throw new IllegalArgumentException("the quorum config has feature level " + featureLevel
                        + ", but this release supports levels 1 to " + FeatureLevel.LATEST);
            }
            QuorumConfig config = new QuorumConfig(
                    new ClusterIdentity(in.getLong(), in.get() != 0, in.getLong(), readBootstrapSnapshotId(in)),
                    readMembership(in),
                    in.getLong(),
                    readOptionalMembership(in),
                    readOptionalMembership(in),
                    readDirectoryIds(in),
                    featureLevel,
                    featureLevel >= FeatureLevel.INTEGRITY_CHECKS ? readEpochHistory(in) : EpochHistory.EMPTY);
            if (in.hasRemaining()) {
                throw new IllegalArgumentException(in.remaining() + " trailing bytes after the quorum config");
            }
            return config;
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("truncated quorum config of " + bytes.length + " bytes", e);
        }
    }

    /**
     * Returns the last quorum config in {@code recovered}, committed or not, or empty if the storage is empty or holds
     * only a bootstrap snapshot.
     */
    public static Optional<QuorumConfig> findLatestConfig(RecoveredState recovered) {
        List<EntryBatch> controlBatches = recovered.controlBatches();
        Optional<byte[]> encoded = controlBatches.isEmpty()
                ? recovered
                        .snapshot()
                        .map(SnapshotInfo::metadata)
                        .filter(metadata -> decodeBootstrapSnapshotId(metadata).isEmpty())
                : Optional.of(controlBatches.getLast().getFirstEntry());
        return encoded.map(QuorumConfigCodec::decode);
    }

    /** Encodes the metadata of a bootstrap snapshot. It has no membership, so the bootstrap membership applies. */
    public static byte[] encodeBootstrapSnapshotId(BootstrapSnapshotId snapshotId) {
        return ByteBuffer.allocate(BOOTSTRAP_SNAPSHOT_ID_BYTES)
                .put(snapshotId.kind().code)
                .putLong(snapshotId.id())
                .array();
    }

    /** Decodes the metadata of a bootstrap snapshot. Returns empty if {@code metadata} is a complete quorum config. */
    public static Optional<BootstrapSnapshotId> decodeBootstrapSnapshotId(byte[] metadata) {
        if (metadata.length == 0) {
            return Optional.of(BootstrapSnapshotId.NONE);
        }
        return metadata.length == BOOTSTRAP_SNAPSHOT_ID_BYTES
                ? Optional.of(readBootstrapSnapshotId(ByteBuffer.wrap(metadata)))
                : Optional.empty();
    }

    /**
     * Reads a length-prefixed byte array, and never allocates more than {@code in} has remaining.
     *
     * @throws BufferUnderflowException if the length is out of range
     */
    public static byte[] readBytes(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static BootstrapSnapshotId readBootstrapSnapshotId(ByteBuffer in) {
        int code = in.get();
        for (BootstrapSnapshotId.Kind kind : BootstrapSnapshotId.Kind.values()) {
            if (kind.code == code) {
                return new BootstrapSnapshotId(kind, in.getLong());
            }
        }
        throw new IllegalArgumentException("unknown bootstrap snapshot kind " + code);
    }

    private static void writeOptionalMembership(DataOutputStream out, @Nullable Membership membership)
            throws IOException {
        out.writeBoolean(membership != null);
        if (membership != null) {
            writeMembership(out, membership);
        }
    }

    private static @Nullable Membership readOptionalMembership(ByteBuffer in) {
        return in.get() == 0 ? null : readMembership(in);
    }

    private static void writeMembership(DataOutputStream out, Membership membership) throws IOException {
        writeAddresses(out, membership.voters());
        writeAddresses(out, membership.observers());
        writeBytes(out, membership.payload());
    }

    private static Membership readMembership(ByteBuffer in) {
        return new Membership(readAddresses(in), readAddresses(in), readBytes(in));
    }

    private static void writeAddresses(DataOutputStream out, Map<Integer, String> addresses) throws IOException {
        out.writeInt(addresses.size());
        for (Map.Entry<Integer, String> member : addresses.entrySet()) {
            out.writeInt(member.getKey());
            writeBytes(out, member.getValue().getBytes(UTF_8));
        }
    }

    private static Map<Integer, String> readAddresses(ByteBuffer in) {
        Map<Integer, String> addresses = new TreeMap<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            addresses.put(in.getInt(), new String(readBytes(in), UTF_8));
        }
        return addresses;
    }

    private static Map<Integer, Long> readDirectoryIds(ByteBuffer in) {
        Map<Integer, Long> directoryIds = new TreeMap<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            directoryIds.put(in.getInt(), in.getLong());
        }
        return directoryIds;
    }

    private static void writeEpochHistory(DataOutputStream out, EpochHistory history) throws IOException {
        out.writeInt(history.epochs().size());
        for (EpochHistory.Epoch epoch : history.epochs()) {
            out.writeInt(epoch.number());
            out.writeLong(epoch.id());
            out.writeLong(epoch.prevZxid());
        }
    }

    private static EpochHistory readEpochHistory(ByteBuffer in) {
        List<EpochHistory.Epoch> epochs = new ArrayList<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            epochs.add(new EpochHistory.Epoch(in.getInt(), in.getLong(), in.getLong()));
        }
        return new EpochHistory(epochs);
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
