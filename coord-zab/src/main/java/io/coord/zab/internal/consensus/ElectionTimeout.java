package io.coord.zab.internal.consensus;

import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * The election timeout in effect. It is the configured one while peers are punctual, and up to ten times that while live
 * peers have recently been late, for example because they are short of CPU. A peer that crashed does not extend it.
 */
final class ElectionTimeout {
    /** The timeout tolerates a delay that is this many times the longest recent one. */
    private static final int DELAY_FACTOR = 3;

    private final ProtocolLimits limits;

    /** The peers that caused the last timeout, and have neither sent anything nor lost their link since. */
    private final Set<Integer> suspectedPeerIds = new HashSet<>();

    private int expiredTimeoutTicks;

    // The longest silence of the current period and of the one before it.
    private int longestSilenceTicks;
    private int previousLongestSilenceTicks;
    private int periodElapsedTicks;

    ElectionTimeout(ProtocolLimits limits) {
        this.limits = limits;
    }

    int getTicks() {
        int delayTicks = Math.max(longestSilenceTicks, previousLongestSilenceTicks) - limits.heartbeatIntervalTicks();
        return Math.clamp(
                limits.heartbeatIntervalTicks() + (long) DELAY_FACTOR * delayTicks,
                limits.electionTimeoutTicks(),
                limits.slowPeerTimeoutTicks());
    }

    long getMillis() {
        return (long) getTicks() * limits.config().tickMillis();
    }

    /** Records that the leader, or a quorum of followers, was heard from after {@code silenceTicks}. */
    void recordSilence(int silenceTicks) {
        longestSilenceTicks = Math.max(longestSilenceTicks, silenceTicks);
    }

    /** Records that the timeout expired because of {@code silentPeerIds}. */
    void onExpired(Collection<Integer> silentPeerIds) {
        expiredTimeoutTicks = getTicks();
        suspectedPeerIds.clear();
        suspectedPeerIds.addAll(silentPeerIds);
    }

    /** A suspected peer that is heard from on the same link was only slow. */
    void onPeerActive(int peerId) {
        if (!suspectedPeerIds.isEmpty() && suspectedPeerIds.remove(peerId)) {
            recordSilence(expiredTimeoutTicks);
        }
    }

    void onLinkDown(int peerId) {
        suspectedPeerIds.remove(peerId);
    }

    void tick() {
        if (++periodElapsedTicks >= Math.max(limits.slowPeerTimeoutTicks(), 4 * getTicks())) {
            periodElapsedTicks = 0;
            previousLongestSilenceTicks = longestSilenceTicks;
            longestSilenceTicks = 0;
        }
    }
}
