package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.EpochHistory;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Proposes {@link QuorumConfig} entries on the leader: joint consensus changes, voter directory ids and the feature level. At most one is
 * uncommitted.
 */
final class ConfigChangeProposer {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigChangeProposer.class);

    private final int localId;
    private final int maxFeatureLevel;
    private final ReplicatedLog log;
    private final LogApplier applier;
    private final BatchAccumulator accumulator;
    private final Map<Integer, FollowerProgress> followers;
    private @Nullable Membership pendingMembership;

    ConfigChangeProposer(
            ReplicaConfig replicaConfig,
            ReplicatedLog log,
            LogApplier applier,
            BatchAccumulator accumulator,
            Map<Integer, FollowerProgress> followers) {
        localId = replicaConfig.id();
        maxFeatureLevel = replicaConfig.maxFeatureLevel();
        this.log = log;
        this.applier = applier;
        this.accumulator = accumulator;
        this.followers = followers;
        pendingMembership = log.getLatestConfig().membershipToRestore();
    }

    /** Proposes the first entry of the epoch that {@code votes} elected this member for. */
    void proposeEpochStart(VoteTally votes, RandomGenerator random) {
        long zxid = accumulator.getNextZxid();
        QuorumConfig config = raiseFeatureLevel(votes.recordDirectoryIds(log.getLatestConfig()));
        if (config.identity().ensembleId() == 0) {
            config = config.withEnsembleId(random.nextLong() | 1, zxid);
        }
        if (config.featureLevel() >= FeatureLevel.INTEGRITY_CHECKS) {
            config = config.withEpoch(
                    new EpochHistory.Epoch(Zxid.getEpoch(zxid), random.nextLong() | 1, log.getLastZxid()));
        }
        accumulator.proposeConfig(config);
    }

    /** Returns the membership that is waiting for a majority of its voters to catch up, or null. */
    @Nullable
    Membership getPendingMembership() {
        return pendingMembership;
    }

    /** Replaces the pending membership. Returns false if a change is in the log and not applied yet. */
    boolean setPendingMembership(@Nullable Membership targetMembership) {
        QuorumConfig config = log.getLatestConfig();
        if (config.incomingMembership() != null || config.membershipZxid() > applier.getAppliedZxid()) {
            return false;
        }
        pendingMembership = targetMembership;
        return true;
    }

    /** Proposes the next control entry, if one is needed. */
    void proposeNextConfig() {
        if (!log.isLatestConfigCommitted()) {
            return;
        }
        QuorumConfig currentConfig = log.getLatestConfig();
        QuorumConfig nextConfig = raiseFeatureLevel(advanceMembershipChange(
                currentConfig.identity().ensembleIdCommitted()
                        ? currentConfig
                        : currentConfig.withEnsembleIdCommitted()));
        boolean needsRejoinEntry = false;
        for (FollowerProgress follower : followers.values()) {
            if (follower.getDirectoryId() == 0 || follower.hasMatchingDirectoryId(nextConfig)) {
                continue;
            }
            // A member that only now becomes a voter has no vote or ack that it could have forgotten.
            if (!currentConfig.isVoter(follower.getId()) || hasReachedRejoinZxid(follower)) {
                nextConfig = nextConfig.withDirectoryId(follower.getId(), follower.getDirectoryId());
            } else if (follower.getRejoinZxid() == 0) {
                LOG.warn(
                        "Member {} has the new directoryId={}, so its data is new, lost or copied; it is excluded from quorums"
                                + " until it has replicated zxid {}",
                        follower.getId(),
                        Long.toHexString(follower.getDirectoryId()),
                        Zxid.toString(accumulator.getNextZxid()));
                follower.setRejoinZxid(accumulator.getNextZxid());
                needsRejoinEntry = true;
            }
        }
        if (needsRejoinEntry || !nextConfig.equals(currentConfig)) {
            accumulator.proposeConfig(nextConfig);
        }
    }

    /**
     * Returns true if {@code follower} may count toward quorums again. A member that lost its directory has lost its
     * acknowledged entries and its votedFor. Neither matters once the others have committed an entry proposed after the
     * loss and the member has replicated it: the member then has every entry that it may have acknowledged, and any
     * candidate that still holds its old vote is too far behind to win.
     */
    private boolean hasReachedRejoinZxid(FollowerProgress follower) {
        return follower.getRejoinZxid() != 0
                && Math.min(log.getCommittedZxid(), follower.getMatchZxid()) >= follower.getRejoinZxid();
    }

    /** Returns {@code config} at the highest feature level that all its members are linked with right now. */
    private QuorumConfig raiseFeatureLevel(QuorumConfig config) {
        if (config.featureLevel() == maxFeatureLevel) {
            return config;
        }
        int level = maxFeatureLevel;
        for (int memberId : config.addresses().keySet()) {
            FollowerProgress follower = followers.get(memberId);
            if (memberId != localId) {
                level = Math.min(level, follower == null ? 0 : follower.getVersion());
            }
        }
        if (level <= config.featureLevel()) {
            return config;
        }
        if (config.identity().ensembleId() != 0) {
            LOG.info(
                    "Member {} raises the ensemble's feature level from {} to {}",
                    localId,
                    config.featureLevel(),
                    level);
        }
        return config.withFeatureLevel(level);
    }

    private QuorumConfig advanceMembershipChange(QuorumConfig config) {
        if (config.incomingMembership() != null) {
            return config.withMembership(config.incomingMembership(), accumulator.getNextZxid());
        }
        Membership targetMembership = pendingMembership;
        // Without a majority of the new voters, no further entry could commit, not even one that reverts the change.
        if (targetMembership == null
                || !QuorumConfig.isMajority(targetMembership, memberId -> isCaughtUpVoter(config, memberId))) {
            return config;
        }
        pendingMembership = null;
        boolean hasSameVoters = targetMembership
                .voters()
                .keySet()
                .equals(config.membership().voters().keySet());
        return hasSameVoters
                ? config.withMembership(targetMembership, accumulator.getNextZxid())
                : config.enterJointConfig(targetMembership);
    }

    private boolean isCaughtUpVoter(QuorumConfig config, int memberId) {
        FollowerProgress follower = followers.get(memberId);
        return memberId == localId
                || (follower != null && follower.countsTowardQuorum(config) && follower.hasCaughtUp());
    }
}
