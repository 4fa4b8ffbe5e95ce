package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.message.QuorumMessage.Resynchronize;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides, on the leader, whose state is wrong when digests differ: that of whoever differs from a quorum.
 *
 * <p>A difference persists in all later digests, so a follower that agrees at one zxid agrees at every earlier one.
 * Followers that differ do not count toward commits. If they are a quorum, the log therefore stops, and they all report
 * the same zxid.
 */
final class DivergenceArbiter {
    private final int localId;
    private final ReplicatedLog log;
    private final Map<Integer, FollowerProgress> followers;

    DivergenceArbiter(int localId, ReplicatedLog log, Map<Integer, FollowerProgress> followers) {
        this.localId = localId;
        this.log = log;
        this.followers = followers;
    }

    /**
     * Returns true if a quorum shares the leader's digest at {@code zxid}. A follower of version 1 reports nothing, but
     * stops if it differs, so it counts as agreeing.
     */
    boolean isLeaderConfirmedAt(long zxid) {
        return getConfirmedZxid() >= zxid;
    }

    /** Returns the highest zxid for which {@link #isLeaderConfirmedAt} is true. */
    long getConfirmedZxid() {
        return computeAgreedZxid(Long.MAX_VALUE);
    }

    /** Returns true if a follower differs, and no quorum has sided with the leader. */
    boolean hasOpenDispute() {
        return followers.values().stream()
                .map(FollowerProgress::getDigestReport)
                .anyMatch(report -> report.differs() && !isLeaderConfirmedAt(report.zxid()));
    }

    /** Tells each follower that differs from a quorum to resynchronize. */
    void resynchronizeDivergedFollowers(MessageSender sender) {
        for (FollowerProgress follower : followers.values()) {
            if (follower.getDigestReport().differs()
                    && computeAgreedZxid(0) >= follower.getDigestReport().zxid()) {
                sender.sendMessage(follower.getId(), new Resynchronize());
            }
        }
    }

    /** Returns the report in which a quorum of followers differs from the leader, if there is one. */
    Optional<DigestReport> findQuorumAgainstLeader() {
        return followers.values().stream()
                .map(FollowerProgress::getDigestReport)
                .filter(report -> report.differs() && log.getLatestConfig().isQuorum(getDirectoryIdsReporting(report)))
                .findAny();
    }

    private Map<Integer, Long> getDirectoryIdsReporting(DigestReport report) {
        return followers.values().stream()
                .filter(follower -> follower.getDigestReport().equals(report))
                .collect(Collectors.toMap(FollowerProgress::getId, FollowerProgress::getDirectoryId));
    }

    /**
     * Returns the highest zxid at which a quorum agrees with the leader.
     *
     * @param version1Zxid the zxid up to which a follower of version 1 is assumed to agree
     */
    private long computeAgreedZxid(long version1Zxid) {
        QuorumConfig config = log.getLatestConfig();
        return config.computeQuorumValue(memberId -> {
            if (memberId == localId) {
                return Long.MAX_VALUE;
            }
            FollowerProgress follower = followers.get(memberId);
            if (follower == null || !follower.countsTowardQuorum(config)) {
                return 0;
            }
            return follower.getVersion() >= FeatureLevel.INTEGRITY_CHECKS
                    ? follower.getDigestReport().zxid()
                    : version1Zxid;
        });
    }
}
