package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.consensus.Replica;
import java.util.HashMap;
import java.util.Map;

/** Keeps the replicated settings equal to the leader's own, with the smallest limit on the state that any voter has. */
final class SettingsProposer {
    private final ServerConfig config;
    private final Replica replica;
    private final ProposalSubmitter submitter;
    private final Map<Integer, Long> maxStateBytesByMemberId = new HashMap<>();
    private ReplicatedSettings latestSettings;

    SettingsProposer(
            ServerConfig config, Replica replica, ProposalSubmitter submitter, ReplicatedSettings appliedSettings) {
        this.config = config;
        this.replica = replica;
        this.submitter = submitter;
        latestSettings = appliedSettings;
        maxStateBytesByMemberId.put(config.getId(), config.get(Settings.MAX_STATE_BYTES));
    }

    void onMemberReport(MemberReport report) {
        Long previousBytes = maxStateBytesByMemberId.put(report.memberId(), report.maxStateBytes());
        if (previousBytes == null || previousBytes != report.maxStateBytes()) {
            proposeIfChanged();
        }
    }

    /** Proposes the settings if they differ. Call it at the start, and when the feature level or the membership changes. */
    void proposeIfChanged() {
        // A voter that has not reported yet may be the one that set the current limit.
        long maxStateBytes = replica.getLatestMembership().voters().keySet().stream()
                .mapToLong(id -> maxStateBytesByMemberId.getOrDefault(id, latestSettings.maxStateBytes()))
                .min()
                .orElseThrow();
        ReplicatedSettings settings =
                MemberSettings.toReplicatedSettings(config, replica.getFeatureLevel(), maxStateBytes);
        if (!settings.equals(latestSettings)) {
            latestSettings = settings;
            submitter.submit(new Command.UpdateSettings(settings));
        }
    }
}
