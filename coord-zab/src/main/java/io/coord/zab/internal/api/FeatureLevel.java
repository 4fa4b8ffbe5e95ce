package io.coord.zab.internal.api;

/**
 * The versions of the protocol. A link uses the highest one that both of its members speak. An ensemble has a feature
 * level in its log, which rises once every member speaks the next version, and never falls.
 */
public final class FeatureLevel {
    /** The protocol of release 0.1. */
    public static final int INITIAL = 1;

    /**
     * Adds checksums, digest reports, flow control and confirmations to a link; epoch ids, the digest of node content and
     * the limits on state and work to the log.
     */
    public static final int INTEGRITY_CHECKS = 2;

    public static final int LATEST = INTEGRITY_CHECKS;

    private FeatureLevel() {}
}
