package io.coord.core.internal.tree;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Interns common short node names, such as {@code state} or {@code 0}, so that nodes share one array. */
final class NameCache {
    private static final int SLOT_COUNT = 8192;
    private static final int MAX_NAME_LENGTH = 24;

    private final byte[] @Nullable [] names = new byte[SLOT_COUNT][];
    private final int[] hashes = new int[SLOT_COUNT];

    byte[] internName(byte[] bytes, int from, int to, int hash) {
        int slot = hash & (SLOT_COUNT - 1);
        if (hashes[slot] != hash || to - from > MAX_NAME_LENGTH) {
            // Cache a name only on its second occurrence: most names are unique, and a reference store is expensive.
            hashes[slot] = hash;
            return Arrays.copyOfRange(bytes, from, to);
        }
        byte[] name = names[slot];
        if (name == null || !Arrays.equals(name, 0, name.length, bytes, from, to)) {
            name = Arrays.copyOfRange(bytes, from, to);
            names[slot] = name;
        }
        return name;
    }
}
