package io.coord.core.internal.table;

/**
 * Estimates of the heap that parts of the replicated state occupy. The limit on the state is counted in them, so they are the
 * same on every JVM, and can change only with a new version of the replicated settings.
 */
public final class HeapSizes {
    /** A node, the headers of its name and data, and its share of its parent's child table. */
    public static final int NODE_BYTES = 144;

    /** The additional fields and index entries of an ephemeral, container or TTL node. */
    public static final int NON_PERSISTENT_NODE_BYTES = 128;

    /** A distinct ACL, without its entries. */
    public static final int ACL_BYTES = 256;

    /** One entry of a distinct ACL, without its identity. */
    public static final int ACL_ENTRY_BYTES = 80;

    /** A session, without its identities. */
    public static final int SESSION_BYTES = 320;

    private static final int IDENTITY_BYTES = 256;
    private static final int ARRAY_HEADER_BYTES = 16;

    /** The smallest region of the G1 collector. An array never shares a region that it does not fit into whole. */
    private static final int REGION_BYTES = 1 << 20;

    private HeapSizes() {}

    /** Returns the size of the content of a byte array. A large one counts with the space that it leaves unusable. */
    public static long getArrayBytes(int length) {
        long totalBytes = (long) length + ARRAY_HEADER_BYTES;
        if (totalBytes <= REGION_BYTES / 8) {
            return length;
        }
        return totalBytes <= REGION_BYTES
                ? REGION_BYTES / (REGION_BYTES / totalBytes)
                : Math.ceilDiv(totalBytes, REGION_BYTES) * REGION_BYTES;
    }

    /** Returns the size of an identity whose scheme and id have {@code characterCount} characters. */
    public static long getIdentityBytes(int characterCount) {
        return IDENTITY_BYTES + 2L * characterCount;
    }
}
