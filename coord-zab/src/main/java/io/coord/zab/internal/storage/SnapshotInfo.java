package io.coord.zab.internal.storage;

/**
 * Describes a snapshot.
 *
 * @param zxid the last entry that it includes
 * @param sizeBytes the total size of its chunks
 * @param metadata the opaque bytes passed to {@link Storage#writeSnapshot}
 */
public record SnapshotInfo(long zxid, long sizeBytes, byte[] metadata) {}
