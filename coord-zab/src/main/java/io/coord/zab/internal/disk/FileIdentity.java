package io.coord.zab.internal.disk;

/**
 * Distinguishes a file from its copies. Writing to the file and renaming it change neither value.
 *
 * @param inode the inode number, or 0 if the file system has none
 * @param creationNanos the time at which the file was created, or 0 if it is unknown
 */
public record FileIdentity(long inode, long creationNanos) {}
