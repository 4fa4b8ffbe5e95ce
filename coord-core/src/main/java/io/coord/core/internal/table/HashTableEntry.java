package io.coord.core.internal.table;

import org.jspecify.annotations.Nullable;

/** An entry of an {@link IntrusiveHashTable}. It embeds the chain link, so the table allocates no wrapper object. */
public abstract class HashTableEntry<E extends HashTableEntry<E>> {
    private final byte[] key;
    final int hash;

    @Nullable
    E next;

    /** Creates an entry. {@code hash} must not be negative. */
    protected HashTableEntry(byte[] key, int hash) {
        this.key = key;
        this.hash = hash;
    }

    /** Returns the first entry in the chain from {@code head} whose hash is at least {@code hash}, or null. */
    public static <E extends HashTableEntry<E>> @Nullable E findCeilingInChain(int hash, @Nullable E head) {
        E entry = head;
        while (entry != null && entry.hash < hash) {
            entry = entry.next;
        }
        return entry;
    }

    /** Returns the internal key array. Do not modify it. */
    public final byte[] getKey() {
        return key;
    }

    public final int getHash() {
        return hash;
    }

    public final boolean hasKey(byte[] bytes, int from, int to) {
        if (key.length != to - from) {
            return false;
        }
        // Most keys are a few bytes long, and for those this loop is faster than Arrays.equals.
        for (int i = 0; i < key.length; i++) {
            if (key[i] != bytes[from + i]) {
                return false;
            }
        }
        return true;
    }
}
