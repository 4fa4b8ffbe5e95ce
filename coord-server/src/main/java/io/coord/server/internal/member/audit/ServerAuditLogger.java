package io.coord.server.internal.member.audit;

import io.coord.core.internal.tree.NodePath;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.audit.AuditEvent.Outcome;
import java.util.function.Supplier;

/** Writes the audit log for actions that a member initiates itself. It does nothing if audit logging is disabled. */
public final class ServerAuditLogger {
    private final boolean enabled;
    private final String user;

    public ServerAuditLogger(ServerConfig config) {
        enabled = config.get(Settings.AUDIT_ENABLED);
        user = "server." + config.getId();
    }

    public void logServerStart() {
        if (enabled) {
            addUserAndOperation(new AuditEvent(), "serverStart").logWithOutcome(Outcome.SUCCESS);
        }
    }

    public void logServerStop() {
        if (enabled) {
            addUserAndOperation(new AuditEvent(), "serverStop").logWithOutcome(Outcome.INVOKED);
        }
    }

    /** Logs the deletion of each ephemeral node of a session that is closing or expiring. */
    public void logEphemeralDeletions(long sessionId, Supplier<Iterable<NodePath>> ephemeralPaths) {
        if (enabled) {
            for (NodePath path : ephemeralPaths.get()) {
                addUserAndOperation(
                                new AuditEvent().withSession(sessionId), "ephemeralZNodeDeletionOnSessionCloseOrExpire")
                        .withField("znode", path)
                        .logWithOutcome(Outcome.SUCCESS);
            }
        }
    }

    /** Logs the deletion of an empty container or an expired TTL node. */
    public void logExpiredNodeDeletion(NodePath path) {
        if (enabled) {
            addUserAndOperation(new AuditEvent(), "delete")
                    .withField("znode", path)
                    .logWithOutcome(Outcome.SUCCESS);
        }
    }

    private AuditEvent addUserAndOperation(AuditEvent event, String operation) {
        return event.withField("user", user).withField("operation", operation);
    }
}
