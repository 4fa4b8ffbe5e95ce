package io.coord.zab.internal.consensus;

import io.coord.zab.internal.message.QuorumMessage.InstallSnapshotChunk;
import io.coord.zab.internal.storage.SnapshotSource;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Sends the newest snapshot to one follower, as fast as the link delivers it and the follower writes it. It skips the chunks
 * that the follower has kept from an earlier transfer.
 */
final class SnapshotSender {
    private final int peerId;
    private final long streamId;
    private final SnapshotSource source;
    private final MessageSender sender;
    private final Runnable wakeUp;
    private final InflightWindow inflight;
    private byte @Nullable [] nextChunk;
    private long readBytes;
    private int sentChunkCount;
    private int ackedChunkCount;
    private boolean readInFlight;
    private boolean endOfSnapshot;

    SnapshotSender(
            int peerId, long streamId, SnapshotSource source, MessageSender sender, Runnable wakeUp, int windowBytes) {
        this.peerId = peerId;
        this.streamId = streamId;
        this.source = source;
        this.sender = sender;
        this.wakeUp = wakeUp;
        inflight = new InflightWindow(windowBytes);
        nextChunk = source.getInfo().metadata();
    }

    long getZxid() {
        return source.getInfo().zxid();
    }

    long getUnsentBytes() {
        return source.getInfo().sizeBytes() - readBytes;
    }

    boolean isAwaitingAck() {
        return inflight.getEntryCount() > 0;
    }

    /** Records that the follower has written {@code chunkCount} chunks. Returns true if that count has increased. */
    boolean onChunksAcked(int chunkCount) {
        ackedChunkCount = Math.max(ackedChunkCount, chunkCount);
        return inflight.releaseThrough(chunkCount - 1L);
    }

    /** Sends the chunk that was read, if any, and reads the next. Returns true once the last chunk is sent. */
    boolean sendNextChunk(PeerLink link) {
        if (nextChunk != null && sentChunkCount < ackedChunkCount) {
            sentChunkCount++;
            nextChunk = null;
        } else if (nextChunk != null) {
            if (!link.hasCapacity()) {
                return false;
            }
            inflight.add(sentChunkCount, nextChunk.length);
            sendChunk(nextChunk);
            nextChunk = null;
        }
        if (endOfSnapshot) {
            sendChunk(new byte[0]);
        } else if (!readInFlight && inflight.hasCapacity()) {
            readInFlight = true;
            source.readChunk(this::onChunkRead, () -> onChunkRead(null));
        }
        return endOfSnapshot;
    }

    void close() {
        source.close();
    }

    private void onChunkRead(byte @Nullable [] chunk) {
        readInFlight = false;
        nextChunk = chunk;
        readBytes += chunk == null ? 0 : chunk.length;
        endOfSnapshot = chunk == null;
        wakeUp.run();
    }

    private void sendChunk(byte[] bytes) {
        sender.sendMessage(
                peerId,
                new InstallSnapshotChunk(
                        streamId, source.getId(), getZxid(), sentChunkCount++, endOfSnapshot, ByteBuffer.wrap(bytes)));
    }
}
