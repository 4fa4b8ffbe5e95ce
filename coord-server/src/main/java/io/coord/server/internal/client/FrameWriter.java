package io.coord.server.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the outbound frames of one client.
 *
 * <p>Small fields are staged in a byte array, which is several times cheaper to write to, and to JIT-compile, than a
 * ByteBuf. They are copied to a socket buffer in bulk; a large field is written there directly.
 */
final class FrameWriter {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int MIN_STAGED_BYTES = 128;
    private static final int MAX_STAGED_BYTES = 32 << 10;
    private static final int LARGE_FIELD_BYTES = 8 << 10;

    /** The number of consecutive drains that must use under a quarter of the staging array before it shrinks. */
    private static final int SPARSE_DRAINS_BEFORE_SHRINK = 8;

    private final ByteBufAllocator allocator;
    private final List<ByteBuf> chunks = new ArrayList<>(0);
    private @Nullable SharedValueCache sharedValues;
    private long chunkBytes;
    private long sharedBytes;
    private byte[] staged = new byte[MIN_STAGED_BYTES];
    private int stagedLength;
    private int sparseDrainCount;

    /**
     * The index of the current frame's length field: in {@link #lengthChunk} if that is set, else in {@link #staged}.
     */
    private int lengthIndex;

    private @Nullable ByteBuf lengthChunk;
    private long frameStart;

    FrameWriter(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** Makes large values read-only buffers from {@code cache}, which other writers share. */
    void shareValues(SharedValueCache cache) {
        sharedValues = cache;
    }

    void beginFrame() {
        lengthIndex = reserveBytes(Integer.BYTES);
        lengthChunk = null;
        frameStart = getBufferedBytes();
    }

    void endFrame() {
        int frameLength = (int) (getBufferedBytes() - frameStart);
        if (lengthChunk == null) {
            INT.set(staged, lengthIndex, frameLength);
        } else {
            lengthChunk.setInt(lengthIndex, frameLength);
        }
    }

    FrameWriter writeBoolean(boolean value) {
        int index = reserveBytes(1);
        staged[index] = (byte) (value ? 1 : 0);
        return this;
    }

    FrameWriter writeInt(int value) {
        int index = reserveBytes(Integer.BYTES);
        INT.set(staged, index, value);
        return this;
    }

    FrameWriter writeLong(long value) {
        int index = reserveBytes(Long.BYTES);
        LONG.set(staged, index, value);
        return this;
    }

    FrameWriter writeBytes(byte[] bytes) {
        if (bytes.length < LARGE_FIELD_BYTES) {
            int index = reserveBytes(bytes.length);
            System.arraycopy(bytes, 0, staged, index, bytes.length);
        } else {
            moveToChunk(bytes.length).writeBytes(bytes);
        }
        return this;
    }

    /** Writes an array of the data tree, whose content is the same whenever {@code mzxid} is. */
    void writeValue(byte[] bytes, long mzxid) {
        ByteBuf sharedValue = sharedValues == null || bytes.length < SharedValueCache.MIN_VALUE_BYTES
                ? null
                : sharedValues.acquire(bytes, mzxid, allocator);
        if (sharedValue == null) {
            writeBytes(bytes);
        } else {
            moveToChunk(0);
            chunks.add(sharedValue);
            chunkBytes += bytes.length;
            sharedBytes += bytes.length;
        }
    }

    /** Returns the part of {@link #getBufferedBytes} that is in shared buffers. */
    long getSharedBytes() {
        return sharedBytes;
    }

    long getLastFrameLength() {
        return getBufferedBytes() - frameStart;
    }

    /** Returns the number of bytes written since the last drain. */
    long getBufferedBytes() {
        return chunkBytes + stagedLength;
    }

    long getMemoryBytes() {
        return chunkBytes + staged.length;
    }

    /** Removes and returns everything written so far. The caller owns the buffers. */
    List<ByteBuf> drainBuffers() {
        sparseDrainCount = getBufferedBytes() < staged.length / 4 ? sparseDrainCount + 1 : 0;
        if (stagedLength > 0) {
            moveToChunk(0);
        }
        if (sparseDrainCount >= SPARSE_DRAINS_BEFORE_SHRINK && staged.length > MIN_STAGED_BYTES) {
            staged = new byte[Math.max(MIN_STAGED_BYTES, staged.length / 4)];
            sparseDrainCount = 0;
        }
        List<ByteBuf> buffers = chunks.size() == 1 ? List.of(chunks.getFirst()) : List.copyOf(chunks);
        reset();
        return buffers;
    }

    void discard() {
        chunks.forEach(ByteBuf::release);
        reset();
    }

    private void reset() {
        chunks.clear();
        chunkBytes = 0;
        sharedBytes = 0;
        stagedLength = 0;
        lengthChunk = null;
    }

    /** Reserves {@code byteCount} bytes in {@link #staged} and returns their index. It may replace the array. */
    private int reserveBytes(int byteCount) {
        if (byteCount > staged.length - stagedLength) {
            ensureCapacity(byteCount);
        }
        int index = stagedLength;
        stagedLength = index + byteCount;
        return index;
    }

    private void ensureCapacity(int byteCount) {
        if (stagedLength + byteCount > MAX_STAGED_BYTES) {
            moveToChunk(0);
        }
        if (stagedLength + byteCount > staged.length) {
            staged = Arrays.copyOf(staged, Math.min(MAX_STAGED_BYTES, 2 * (stagedLength + byteCount)));
        }
    }

    /** Moves the staged bytes into a new chunk that has capacity for {@code extraBytes} more. */
    private ByteBuf moveToChunk(int extraBytes) {
        ByteBuf chunk = allocator.ioBuffer(stagedLength + extraBytes).writeBytes(staged, 0, stagedLength);
        chunks.add(chunk);
        chunkBytes += stagedLength + extraBytes;
        stagedLength = 0;
        if (lengthChunk == null) {
            lengthChunk = chunk;
        }
        return chunk;
    }
}
