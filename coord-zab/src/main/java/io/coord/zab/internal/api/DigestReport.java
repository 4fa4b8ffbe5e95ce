package io.coord.zab.internal.api;

/**
 * The result of a follower's latest comparison of its digest with its leader's.
 *
 * @param digest the follower's digest at {@code zxid}
 */
public record DigestReport(long zxid, long digest, boolean differs) {
    /** The report before the first comparison, and on every link of version 1. */
    public static final DigestReport NONE = new DigestReport(0, 0, false);
}
