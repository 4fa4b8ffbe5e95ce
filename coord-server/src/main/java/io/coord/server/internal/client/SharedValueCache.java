package io.coord.server.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds one socket buffer for each large value that is being sent, so that all replies with that value share it. */
final class SharedValueCache {
    static final int MIN_VALUE_BYTES = 64 << 10;

    /** Bounds the time that a search for unused values takes. */
    private static final int MAX_VALUE_COUNT = 64;

    /** A node's array is overwritten in place, so it identifies a value only together with the node's mzxid. */
    @SuppressWarnings("ArrayRecordComponent") // The array's identity is the key.
    private record ValueKey(byte[] array, long mzxid) {}

    private final long maxBytes;
    private final Map<ValueKey, ByteBuf> buffersByKey = new HashMap<>();
    private long sizeBytes;

    SharedValueCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    long getSizeBytes() {
        return sizeBytes;
    }

    /** Returns a read-only buffer with {@code bytes}, which the caller must release, or null if the cache is full. */
    @Nullable
    ByteBuf acquire(byte[] bytes, long mzxid, ByteBufAllocator allocator) {
        ValueKey key = new ValueKey(bytes, mzxid);
        ByteBuf buffer = buffersByKey.get(key);
        if (buffer == null) {
            releaseUnusedValues();
            if (buffersByKey.size() == MAX_VALUE_COUNT || sizeBytes + bytes.length > maxBytes) {
                return null;
            }
            buffer = allocator.ioBuffer(bytes.length).writeBytes(bytes);
            buffersByKey.put(key, buffer);
            sizeBytes += bytes.length;
        }
        return buffer.retainedDuplicate().asReadOnly();
    }

    /** Frees the values that no reply refers to. */
    void releaseUnusedValues() {
        releaseValues(buffer -> buffer.refCnt() == 1);
    }

    /** Forgets all values. Each is freed with the last reply that refers to it. */
    void clear() {
        releaseValues(_ -> true);
    }

    private void releaseValues(Predicate<ByteBuf> condition) {
        for (Iterator<ByteBuf> buffers = buffersByKey.values().iterator(); buffers.hasNext(); ) {
            ByteBuf buffer = buffers.next();
            if (condition.test(buffer)) {
                buffers.remove();
                sizeBytes -= buffer.readableBytes();
                buffer.release();
            }
        }
    }
}
