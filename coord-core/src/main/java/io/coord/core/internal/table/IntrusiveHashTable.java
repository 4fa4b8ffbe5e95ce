package io.coord.core.internal.table;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * An intrusive hash table that orders its entries by hash: the high bits select the bucket, and each chain is sorted.
 * Resizing preserves the order, so a scan can be suspended and resumed from a hash value.
 */
public class IntrusiveHashTable<E extends HashTableEntry<E>> {
    private static final int MIN_BUCKETS = 4;

    private @Nullable E[] buckets;
    private int size;

    public IntrusiveHashTable(int expectedSize) {
        int bucketCount = MIN_BUCKETS;
        while (exceedsLoadFactor(expectedSize, bucketCount)) {
            bucketCount *= 2;
        }
        buckets = allocateBuckets(bucketCount);
    }

    public int size() {
        return size;
    }

    public @Nullable E find(int hash, byte[] bytes, int from, int to) {
        for (E entry = getBucketHead(hash); entry != null && entry.hash <= hash; entry = entry.next) {
            if (entry.hash == hash && entry.hasKey(bytes, from, to)) {
                return entry;
            }
        }
        return null;
    }

    /** Returns the first entry in the bucket for {@code hash}, without dereferencing any entry. */
    public @Nullable E getBucketHead(int hash) {
        return buckets[getBucketIndex(hash)];
    }

    /** Adds {@code entry}, whose key must not be in the table. */
    public void add(E entry) {
        if (exceedsLoadFactor(++size, buckets.length)) {
            resize(buckets.length * 2);
        }
        int bucketIndex = getBucketIndex(entry.hash);
        E previous = null;
        E next = buckets[bucketIndex];
        while (next != null && next.hash < entry.hash) {
            previous = next;
            next = next.next;
        }
        entry.next = next;
        linkAfter(bucketIndex, previous, entry);
    }

    /** Removes {@code entry}. This instance must be in the table. */
    @SuppressWarnings("ReferenceEquality") // The chain is searched for this instance, not for an equal key.
    public void remove(E entry) {
        int bucketIndex = getBucketIndex(entry.hash);
        E previous = null;
        for (E current = buckets[bucketIndex]; current != entry; current = previous.next) {
            previous = requireNonNull(current);
        }
        linkAfter(bucketIndex, previous, entry.next);
        entry.next = null;
        if (--size < buckets.length / 8) {
            resize(buckets.length / 2);
        }
    }

    /** Returns the first entry whose hash is at least {@code hash}, or null. */
    public @Nullable E findCeiling(int hash) {
        int bucketIndex = getBucketIndex(hash);
        E entry = HashTableEntry.findCeilingInChain(hash, buckets[bucketIndex]);
        return entry != null ? entry : findFirstAfterBucket(bucketIndex);
    }

    /** Returns the entry that follows {@code entry} in hash order, or null. {@code entry} must be in the table. */
    public @Nullable E getSuccessor(E entry) {
        return entry.next != null ? entry.next : findFirstAfterBucket(getBucketIndex(entry.hash));
    }

    private @Nullable E findFirstAfterBucket(int bucketIndex) {
        for (int i = bucketIndex + 1; i < buckets.length; i++) {
            if (buckets[i] != null) {
                return buckets[i];
            }
        }
        return null;
    }

    private void resize(int bucketCount) {
        @Nullable E[] oldBuckets = buckets;
        buckets = allocateBuckets(bucketCount);
        E previous = null;
        for (E head : oldBuckets) {
            for (E entry = head; entry != null; entry = entry.next) {
                int bucketIndex = getBucketIndex(entry.hash);
                if (previous != null && getBucketIndex(previous.hash) != bucketIndex) {
                    previous.next = null;
                    previous = null;
                }
                linkAfter(bucketIndex, previous, entry);
                previous = entry;
            }
        }
    }

    private void linkAfter(int bucketIndex, @Nullable E previous, @Nullable E entry) {
        if (previous == null) {
            buckets[bucketIndex] = entry;
        } else {
            previous.next = entry;
        }
    }

    private int getBucketIndex(int hash) {
        return hash >>> Integer.numberOfLeadingZeros(buckets.length);
    }

    private static boolean exceedsLoadFactor(int size, int bucketCount) {
        return size > bucketCount - bucketCount / 4;
    }

    @SuppressWarnings("unchecked") // The array never escapes this class, so only its erased type matters.
    private static <E extends HashTableEntry<E>> @Nullable E[] allocateBuckets(int bucketCount) {
        return (E[]) new HashTableEntry<?>[bucketCount];
    }
}
