package io.coord.core.internal;

import io.coord.core.internal.command.ChildNames;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.tree.DataNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes child lists and caches large ones until they change, because many clients request the same list. */
final class ChildListCache {
    private static final int MIN_CACHED_BYTES = 256;
    private static final int MAX_CACHED_LISTS = 4096;
    private static final long MAX_CACHED_BYTES = 32L << 20;

    /** In LRU order. The most recent entry is kept even if it alone exceeds {@link #MAX_CACHED_BYTES}. */
    private final Map<DataNode, CacheEntry> cache = new LinkedHashMap<>(16, 0.75f, true);

    private final int maxListBytes;
    private long cachedBytes;

    /** Valid while {@code pzxid} equals the parent's pzxid, which every child create or delete updates. */
    private record CacheEntry(long pzxid, ChildNames names) {}

    ChildListCache(int maxListBytes) {
        this.maxListBytes = maxListBytes;
    }

    /** Returns the names of all children of {@code parent}, or null if their encoding exceeds {@code maxListBytes}. */
    @Nullable
    ChildNames getChildNames(DataNode parent) {
        CacheEntry entry = parent.getChildCount() == 0 ? null : cache.get(parent);
        if (entry != null && entry.pzxid() == parent.getPzxid()) {
            return entry.names();
        }
        invalidate(parent);
        List<byte[]> names = new ArrayList<>(parent.getChildCount());
        for (DataNode child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
            names.add(child.getKey());
        }
        ChildNames encoded = encodeNames(names);
        if (encoded != null && encoded.bytes().length >= MIN_CACHED_BYTES) {
            putEntry(parent, encoded);
        }
        return encoded;
    }

    /**
     * Returns a page of children in hash order. {@code cursor} is the lowest hash not yet returned, so a page never
     * ends between two equal hashes and may exceed {@code limit}.
     */
    RequestResult getPage(DataNode parent, long cursor, int limit) {
        if (cursor < 0 || cursor > Integer.MAX_VALUE || limit < 1) {
            return new RequestResult.ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        List<byte[]> names = new ArrayList<>();
        DataNode child = parent.findCeilingChild((int) cursor);
        int lastHash = -1;
        while (child != null && (names.size() < limit || child.getHash() == lastHash)) {
            names.add(child.getKey());
            lastHash = child.getHash();
            child = child.getNextSibling();
        }
        ChildNames encoded = encodeNames(names);
        return encoded == null
                ? new RequestResult.ErrorResult(ErrorCode.MARSHALLING_ERROR)
                : new RequestResult.PageResult(
                        encoded, child == null ? RequestResult.PageResult.END_CURSOR : child.getHash());
    }

    void invalidate(DataNode parent) {
        CacheEntry entry = cache.isEmpty() || !parent.hasEverHadChildren() ? null : cache.remove(parent);
        if (entry != null) {
            cachedBytes -= entry.names().bytes().length;
        }
    }

    private void putEntry(DataNode parent, ChildNames names) {
        cachedBytes += names.bytes().length;
        Iterator<CacheEntry> lruIterator = cache.values().iterator();
        while (lruIterator.hasNext() && (cachedBytes > MAX_CACHED_BYTES || cache.size() >= MAX_CACHED_LISTS)) {
            cachedBytes -= lruIterator.next().names().bytes().length;
            lruIterator.remove();
        }
        CacheEntry replaced = cache.put(parent, new CacheEntry(parent.getPzxid(), names));
        if (replaced != null) {
            cachedBytes -= replaced.names().bytes().length;
        }
    }

    private @Nullable ChildNames encodeNames(List<byte[]> names) {
        long length = 0;
        for (byte[] name : names) {
            length += Integer.BYTES + (long) name.length;
        }
        if (length > maxListBytes) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.allocate((int) length);
        for (byte[] name : names) {
            buffer.putInt(name.length).put(name);
        }
        return new ChildNames(names.size(), buffer.array());
    }
}
