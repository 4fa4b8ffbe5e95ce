package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.SnapshotLoader;
import io.coord.zab.internal.api.SnapshotWriter;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.log.EntryBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;

/**
 * A state machine that adds every command to a hash chain, and tracks each client's sequence number to deduplicate
 * commands and check their order.
 */
final class HashChainStateMachine implements StateMachine {
    /** The size of a command without padding. */
    static final int COMMAND_BYTES = 2 * Integer.BYTES;

    private final InvariantChecker checker;
    private Map<Integer, Integer> lastSequenceByClient = new TreeMap<>();
    private int appliedCount;
    private long chainHash;
    private boolean writerOpen;

    /** The padding added to each snapshot, in 1 KiB chunks. */
    int snapshotPaddingBytes;

    int snapshotInstallCount;

    /** XORed into the digest only, to simulate silent state divergence. */
    long digestErrorMask;

    /** Whether the next command sets {@link #digestErrorMask}. A real digest never changes between two entries. */
    boolean divergesAtNextCommand;

    HashChainStateMachine(InvariantChecker checker) {
        this.checker = checker;
    }

    static byte[] encodeCommand(int clientId, int sequence, int paddingBytes) {
        return ByteBuffer.allocate(COMMAND_BYTES + paddingBytes)
                .putInt(clientId)
                .putInt(sequence)
                .array();
    }

    /** Returns the number of commands applied, including duplicates. */
    int getAppliedCount() {
        return appliedCount;
    }

    /** Returns the highest sequence number applied for {@code clientId}, or 0. */
    int getLastSequence(int clientId) {
        return lastSequenceByClient.getOrDefault(clientId, 0);
    }

    @Override
    public boolean isDecodable(byte[] array, int offset, int length) {
        return length >= COMMAND_BYTES;
    }

    @Override
    public void apply(EntryBatch batch) {
        batch.forEach(
                (zxid, bytes, offset, length) -> applyCommand(zxid, batch.getTimeMillis(), bytes, offset, length));
    }

    private void applyCommand(long zxid, long time, byte[] bytes, int offset, int length) {
        ByteBuffer command = ByteBuffer.wrap(bytes, offset, length);
        int clientId = command.getInt();
        int sequence = command.getInt();
        if (sequence > getLastSequence(clientId) + 1) {
            throw new AssertionError("Order: sequence " + sequence + " of client " + clientId
                    + " was applied after sequence " + getLastSequence(clientId));
        }
        if (divergesAtNextCommand) {
            divergesAtNextCommand = false;
            digestErrorMask = 1;
        }
        lastSequenceByClient.merge(clientId, sequence, Math::max);
        chainHash = 1_000_003 * chainHash + Arrays.hashCode(new long[] {zxid, time, clientId, sequence, length});
        checker.onCommandApplied(++appliedCount, zxid, chainHash);
    }

    @Override
    public long getDigest() {
        return chainHash ^ digestErrorMask;
    }

    @Override
    public long estimateSnapshotBytes() {
        return snapshotPaddingBytes + (long) COMMAND_BYTES * lastSequenceByClient.size();
    }

    @Override
    public SnapshotWriter beginSnapshot() {
        if (writerOpen) {
            throw new AssertionError("beginSnapshot was called while another snapshot writer is open");
        }
        writerOpen = true;
        Queue<byte[]> chunks = new ArrayDeque<>();
        chunks.add(
                ByteBuffer.allocate(12).putInt(appliedCount).putLong(chainHash).array());
        lastSequenceByClient.forEach((clientId, sequence) -> chunks.add(encodeCommand(clientId, sequence, 0)));
        for (int paddedBytes = 0; paddedBytes < snapshotPaddingBytes; paddedBytes += 1024) {
            chunks.add(new byte[1024]);
        }
        return new SnapshotWriter() {
            @Override
            public byte[] nextChunk() {
                writerOpen = !chunks.isEmpty();
                return chunks.poll();
            }

            @Override
            public long getBufferedBytes() {
                return 0;
            }

            @Override
            public void abort() {
                writerOpen = false;
            }
        };
    }

    @Override
    public SnapshotLoader createSnapshotLoader() {
        HashChainStateMachine loaded = new HashChainStateMachine(checker);
        return new SnapshotLoader() {
            private boolean finished;

            @Override
            public void loadChunk(byte[] chunk) {
                ByteBuffer in = ByteBuffer.wrap(chunk);
                if (chunk.length == 12) {
                    loaded.appliedCount = in.getInt();
                    loaded.chainHash = in.getLong();
                } else if (chunk.length == COMMAND_BYTES) {
                    loaded.lastSequenceByClient.put(in.getInt(), in.getInt());
                }
            }

            @Override
            public void finish() {
                finished = true;
            }

            @Override
            public void install(long zxid) {
                if (!finished || writerOpen) {
                    throw new AssertionError(
                            "Cannot install a snapshot: finished=" + finished + ", writerOpen=" + writerOpen);
                }
                checker.onSnapshotInstalled(loaded.appliedCount, zxid, loaded.chainHash);
                appliedCount = loaded.appliedCount;
                chainHash = loaded.chainHash;
                digestErrorMask = 0;
                lastSequenceByClient = loaded.lastSequenceByClient;
                snapshotInstallCount++;
            }
        };
    }
}
