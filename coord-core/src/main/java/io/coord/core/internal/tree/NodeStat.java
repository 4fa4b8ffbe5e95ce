package io.coord.core.internal.tree;

/** The client-visible metadata of a znode. The components are in wire order. */
public record NodeStat(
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
