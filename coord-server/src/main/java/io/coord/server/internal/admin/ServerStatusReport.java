package io.coord.server.internal.admin;

import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.server.internal.client.ServerStats;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.Version;
import io.coord.server.internal.member.MemberMetrics;
import io.coord.server.internal.stats.Summary;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.storage.StorageStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A point-in-time view of a member, limited to values that are cheap to collect.
 *
 * @param mode ZooKeeper's name for the mode (leader, follower, observer, standalone or read-only), or looking
 * @param outageReason why the member would not serve even with a quorum, or null
 * @param electionTimeoutMillis the election timeout in effect
 * @param memberProgress each member's replication progress, as last reported by the leader
 * @param configText the content of {@code /zookeeper/config}
 * @param members the members in {@code configText}; empty for a standalone server, or before a membership is applied
 */
public record ServerStatusReport(
        String mode,
        ReplicaStatus status,
        @Nullable String outageReason,
        long electionTimeoutMillis,
        int featureLevel,
        List<ReplicaStatus.MemberProgress> memberProgress,
        String configText,
        MemberList members,
        TreeStats tree,
        ClientStats clients,
        MemberMetrics.Totals memberMetrics,
        StorageStats storage,
        Uptime uptime) {

    static final String READ_ONLY = "read-only";
    static final String LOOKING = "looking";

    /** The size of the data tree and the session table. As in ZooKeeper, {@code nodeCount} counts the root twice. */
    public record TreeStats(
            int nodeCount,
            int ephemeralCount,
            int watchCount,
            long dataBytes,
            int sessionCount,
            long stateBytes,
            long maxStateBytes) {
        /** Returns the limit on the state, or -1 if there is none, which is the case at feature level 1. */
        long getLimitBytes() {
            return maxStateBytes == ReplicatedSettings.UNLIMITED ? -1 : maxStateBytes;
        }
    }

    /** Statistics of the client ports. */
    public record ClientStats(int connectionCount, int outstandingRequests, ServerStats.Totals traffic) {
        Summary getLatency() {
            return traffic.readLatency().summary().merge(traffic.updateLatency().summary());
        }
    }

    /** How long the server has been running and leading, and how often its storage has failed. */
    public record Uptime(long serverMillis, long leaderMillis, long storageFailureCount) {}

    /** Returns the version string. It starts with a ZooKeeper version because clients enable features based on it. */
    static String getVersion() {
        return "3.9.6-coord-" + Version.getVersion() + ", built on " + Version.getBuildTime();
    }

    boolean isReadOnly() {
        return mode.equals(READ_ONLY);
    }

    /** Returns whether this member is the leader of an ensemble. False for a standalone server. */
    boolean isLeader() {
        return status.role() == Role.LEADING && mode.equals("leader");
    }
}
