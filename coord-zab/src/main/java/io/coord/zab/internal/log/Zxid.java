package io.coord.zab.internal.log;

/** The parts of a zxid: an epoch in the high 32 bits and a counter in the low 32. */
public final class Zxid {
    /** The highest counter that an epoch can hold. */
    public static final long MAX_COUNTER = 0xFFFF_FFFFL;

    private Zxid() {}

    public static long of(int epoch, long counter) {
        return (long) epoch << 32 | counter;
    }

    public static int getEpoch(long zxid) {
        return (int) (zxid >>> 32);
    }

    public static long getCounter(long zxid) {
        return zxid & MAX_COUNTER;
    }

    /** Formats {@code zxid} as ZooKeeper's tools do, such as {@code 0x100000002}. */
    public static String toString(long zxid) {
        return "0x" + Long.toHexString(zxid);
    }
}
