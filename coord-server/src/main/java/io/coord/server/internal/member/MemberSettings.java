package io.coord.server.internal.member;

import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.membership.MembershipManager;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaConfig;

/** Derives the settings of the state machine and the replica from a server's configuration. */
public final class MemberSettings {
    private static final int MAX_TICK_MILLIS = 125;
    private static final int MIN_TICK_MILLIS = 5;

    private MemberSettings() {}

    /** Returns the timer interval, which is short enough for the election timeout and the minimum session timeout. */
    public static int getTickMillis(ServerConfig config) {
        int targetMillis = Math.min(config.get(Settings.ELECTION_TIMEOUT_MS), config.getMinSessionTimeoutMillis()) / 8;
        return Math.clamp(targetMillis, MIN_TICK_MILLIS, MAX_TICK_MILLIS);
    }

    static ReplicaConfig toReplicaConfig(ServerConfig config) {
        return ReplicaConfig.of(config.getId(), MembershipManager.createBootstrapMembership(config))
                .withTiming(getTickMillis(config), config.get(Settings.ELECTION_TIMEOUT_MS))
                .withSnapshotLogBytes(config.get(Settings.SNAPSHOT_LOG_BYTES))
                .withMaxFeatureLevel(config.get(Settings.MAX_FEATURE_LEVEL))
                .withBootstrapWithMajority(config.get(Settings.BOOTSTRAP_WITH_MAJORITY));
    }

    static ReplicatedSettings toReplicatedSettings(ServerConfig config, int featureLevel, long maxStateBytes) {
        boolean isLatest = featureLevel >= FeatureLevel.INTEGRITY_CHECKS;
        return new ReplicatedSettings(
                isLatest ? ReplicatedSettings.LATEST_VERSION : ReplicatedSettings.INITIAL.version(),
                config.get(Settings.ENFORCE_QUOTA),
                config.get(Settings.SKIP_ACL),
                config.get(Settings.EXTENDED_TYPES_ENABLED),
                config.get(Settings.CONTAINER_MAX_NEVER_USED_INTERVAL_MS),
                config.getSecurity().getExtraSchemes(),
                config.get(Settings.MAX_IDENTITIES),
                !config.isStandalone(),
                isLatest ? maxStateBytes : ReplicatedSettings.UNLIMITED);
    }

    static WatchAndReplyLimits toWatchAndReplyLimits(ServerConfig config) {
        long maxWatchBytes = config.get(Settings.MAX_WATCH_BYTES);
        return new WatchAndReplyLimits(
                config.get(Settings.MAX_WATCHES_PER_CONNECTION),
                maxWatchBytes / 2,
                config.get(Settings.MAX_WATCHES),
                maxWatchBytes,
                config.get(Settings.MAX_REPLY_BYTES));
    }
}
