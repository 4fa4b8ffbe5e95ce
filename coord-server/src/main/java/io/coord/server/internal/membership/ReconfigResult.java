package io.coord.server.internal.membership;

import io.coord.core.internal.command.ErrorCode;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.util.Optional;

/** The outcome of a reconfig, with a human-readable {@code reason}. */
public record ReconfigResult(ErrorCode error, String reason) {
    static final ReconfigResult SUCCESS = new ReconfigResult(ErrorCode.OK, "it took effect");
    static final ReconfigResult IN_PROGRESS =
            new ReconfigResult(ErrorCode.RECONFIG_IN_PROGRESS, "another change is in progress");
    static final ReconfigResult NO_QUORUM = new ReconfigResult(
            ErrorCode.NEW_CONFIG_NO_QUORUM, "no majority of the new voters is connected to the leader and caught up");
    static final ReconfigResult NO_AUTH =
            new ReconfigResult(ErrorCode.NO_AUTH, "the session may not write /zookeeper/config");
    static final ReconfigResult UNKNOWN_OUTCOME = new ReconfigResult(
            ErrorCode.CONNECTION_LOSS, "its outcome is unknown to this member, and it may still take effect");

    /** Returns the rejection that applies to every reconfig under {@code config}, or empty if reconfig is available. */
    static Optional<ReconfigResult> checkAvailability(ServerConfig config) {
        if (!config.get(Settings.RECONFIG_ENABLED)) {
            return Optional.of(new ReconfigResult(ErrorCode.RECONFIG_DISABLED, "reconfigEnabled is false"));
        }
        return config.isStandalone()
                ? Optional.of(new ReconfigResult(
                        ErrorCode.UNIMPLEMENTED,
                        "this server is standalone; configure it as a member, with standaloneEnabled=false"))
                : Optional.empty();
    }

    public boolean isSuccess() {
        return error == ErrorCode.OK;
    }
}
