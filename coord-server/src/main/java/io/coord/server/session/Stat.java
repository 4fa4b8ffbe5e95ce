package io.coord.server.session;

/**
 * A node's metadata, as ZooKeeper defines it.
 *
 * @param czxid the zxid of the write that created the node
 * @param mzxid the zxid of the write that last set the node's data
 * @param ctime the creation time, in milliseconds since the Unix epoch
 * @param mtime the time when the data was last set, in milliseconds since the Unix epoch
 * @param version the number of changes to the data
 * @param cversion the number of changes to the list of children
 * @param aversion the number of changes to the ACL
 * @param ephemeralOwner the id of the owning session if the node is ephemeral, otherwise 0
 * @param dataLength the length of the data in bytes
 * @param numChildren the number of children
 * @param pzxid the zxid of the write that last changed the list of children
 */
public record Stat(
        long czxid,
        long mzxid,
        long ctime,
        long mtime,
        int version,
        int cversion,
        int aversion,
        long ephemeralOwner,
        int dataLength,
        int numChildren,
        long pzxid) {}
