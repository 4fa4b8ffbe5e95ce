package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.tree.NodePath;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.util.List;

/** Proposes the deletion of empty containers and expired TTL nodes, at a limited rate. */
final class ContainerManager {
    private static final double MILLIS_PER_MINUTE = 60_000;

    private final ProposalSubmitter submitter;
    private final long intervalMillis;
    private final int maxPerMinute;
    private long lastCheckMillis;
    private double availablePermits;
    private boolean deletesInFlight;
    private boolean checkIncomplete;

    ContainerManager(ServerConfig config, ProposalSubmitter submitter, long nowMillis) {
        this.submitter = submitter;
        intervalMillis = config.get(Settings.CONTAINER_CHECK_INTERVAL_MS);
        maxPerMinute = config.get(Settings.CONTAINER_MAX_PER_MINUTE);
        lastCheckMillis = nowMillis;
        availablePermits = maxPerMinute;
    }

    void tick(CoordStateMachine stateMachine, long nowMillis, long wallMillis) {
        if (deletesInFlight || (!checkIncomplete && nowMillis - lastCheckMillis < intervalMillis)) {
            return;
        }
        availablePermits = Math.min(
                maxPerMinute, availablePermits + (nowMillis - lastCheckMillis) / MILLIS_PER_MINUTE * maxPerMinute);
        lastCheckMillis = nowMillis;
        List<NodePath> expiredPaths = stateMachine.findExpiredNodes(wallMillis, (int) availablePermits);
        checkIncomplete =
                expiredPaths.stream().mapToLong(path -> path.getBytes().length).sum()
                        >= CoordStateMachine.MAX_EXPIRED_PATH_BYTES;
        if (!expiredPaths.isEmpty()) {
            availablePermits -= expiredPaths.size();
            expiredPaths.forEach(path -> submitter.submit(new Command.DeleteExpiredNode(path)));
            deletesInFlight = true;
            submitter.runAfterReadBarrier(() -> deletesInFlight = false);
        }
    }
}
