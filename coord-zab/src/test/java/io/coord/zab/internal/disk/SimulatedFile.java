package io.coord.zab.internal.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One file of a {@link SimulatedDisk}: its visible content, its durable content, and the unsynced changes. */
final class SimulatedFile {
    /** A write, or a truncation to {@code offset} if {@code bytes} is null. */
    private record Change(int offset, byte[] bytes) {}

    final long inode;

    private final List<Change> unsyncedChanges = new ArrayList<>();
    private Content visible = new Content();
    private Content durable = new Content();

    SimulatedFile(long inode) {
        this.inode = inode;
    }

    int size() {
        return visible.size;
    }

    void read(ByteBuffer target, long position) {
        if (position < visible.size) {
            target.put(visible.bytes, (int) position, Math.min(target.remaining(), visible.size - (int) position));
        }
    }

    void write(ByteBuffer source, long position, int length) {
        byte[] bytes = new byte[length];
        source.get(bytes);
        applyChange(new Change(Math.toIntExact(position), bytes));
    }

    void truncate(long size) {
        if (size < visible.size) {
            applyChange(new Change((int) size, null));
        }
    }

    void sync() {
        unsyncedChanges.forEach(durable::apply);
        unsyncedChanges.clear();
        durable.resize(visible.size);
    }

    /** Makes a random subset of the unsynced changes durable, completely or partially, and discards the rest. */
    void loseUnsynced(SplittableRandom random) {
        if (unsyncedChanges.isEmpty()) {
            return;
        }
        int oldSize = durable.size;
        if (visible.size > oldSize && random.nextBoolean()) {
            // The new file size became durable before the data did.
            byte[] filler = new byte[random.nextInt(visible.size - oldSize + 1)];
            if (random.nextBoolean()) {
                random.nextBytes(filler);
            }
            durable.put(oldSize, filler, 0, filler.length);
        }
        int outcome = random.nextInt(4);
        for (Change change : unsyncedChanges) {
            if (outcome == 0 || (outcome == 1 && random.nextBoolean())) {
                durable.apply(change);
            } else if (outcome == 2 && change.bytes() != null) {
                applyTornWrite(change, random);
            }
        }
        unsyncedChanges.clear();
    }

    void crash(SplittableRandom random) {
        loseUnsynced(random);
        visible = durable.copy();
    }

    void flipBits(int offset, int mask) {
        visible.bytes[offset] ^= (byte) mask;
        if (offset < durable.size) {
            durable.bytes[offset] ^= (byte) mask;
        }
    }

    /** Returns a durable copy of the visible content. */
    SimulatedFile copy(long copyInode) {
        SimulatedFile copy = new SimulatedFile(copyInode);
        copy.visible = visible.copy();
        copy.durable = visible.copy();
        return copy;
    }

    private void applyChange(Change change) {
        visible.apply(change);
        unsyncedChanges.add(change);
    }

    private void applyTornWrite(Change change, SplittableRandom random) {
        int position = 0;
        while (position < change.bytes().length) {
            int length = 1 + random.nextInt(change.bytes().length - position);
            if (random.nextBoolean()) {
                durable.put(change.offset() + position, change.bytes(), position, length);
            }
            position += length;
        }
    }

    /** A growable byte array. Bytes beyond {@code size} are zero. */
    private static final class Content {
        byte[] bytes = new byte[0];
        int size;

        void apply(Change change) {
            if (change.bytes() == null) {
                resize(Math.min(size, change.offset()));
            } else {
                put(change.offset(), change.bytes(), 0, change.bytes().length);
            }
        }

        void put(int offset, byte[] source, int fromIndex, int length) {
            resize(Math.max(size, offset + length));
            System.arraycopy(source, fromIndex, bytes, offset, length);
        }

        void resize(int newSize) {
            if (newSize > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(newSize, 2 * bytes.length));
            } else if (newSize < size) {
                Arrays.fill(bytes, newSize, size, (byte) 0);
            }
            size = newSize;
        }

        Content copy() {
            Content copy = new Content();
            copy.put(0, bytes, 0, size);
            return copy;
        }
    }
}
