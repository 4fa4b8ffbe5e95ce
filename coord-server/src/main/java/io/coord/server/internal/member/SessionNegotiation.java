package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.session.Session;
import io.coord.server.internal.config.ServerConfig;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/** The session id, password and timeout negotiated for a connect request, and the command that commits them. */
final class SessionNegotiation {

    private final ProposalSubmitter submitter;
    private final long sessionId;
    private final long connectionId;
    private final int timeoutMillis;
    private final long lastZxidSeen;
    private final byte[] password;
    private final Command command;
    private boolean submitted;

    SessionNegotiation(
            ConnectParameters parameters,
            ServerConfig config,
            RandomGenerator random,
            ProposalSubmitter submitter,
            LongUnaryOperator connectionIdOfSession) {
        this.submitter = submitter;
        lastZxidSeen = parameters.lastZxidSeen();
        timeoutMillis = Math.clamp(
                parameters.timeoutMillis(), config.getMinSessionTimeoutMillis(), config.getMaxSessionTimeoutMillis());
        if (parameters.sessionId() == 0) {
            // As in ZooKeeper, the top byte is the id of the member that opened the session.
            sessionId = (long) config.getId() << 56 | random.nextLong(1, 1L << 56);
            connectionId = connectionIdOfSession.applyAsLong(sessionId);
            password = new byte[Session.PASSWORD_BYTES];
            random.nextBytes(password);
            command = new Command.OpenSession(
                    sessionId, connectionId, timeoutMillis, Session.hashPassword(password), parameters.identities());
        } else {
            sessionId = parameters.sessionId();
            connectionId = connectionIdOfSession.applyAsLong(sessionId);
            password = parameters.password();
            command = new Command.ResumeSession(
                    sessionId, connectionId, timeoutMillis, Session.hashPassword(password), parameters.identities());
        }
    }

    long getSessionId() {
        return sessionId;
    }

    long getConnectionId() {
        return connectionId;
    }

    int getTimeoutMillis() {
        return timeoutMillis;
    }

    byte[] getPassword() {
        return password;
    }

    /** Returns true if the client has seen a zxid that this member has not applied. */
    boolean isClientAhead() {
        return lastZxidSeen > submitter.getAppliedZxid();
    }

    boolean opensSession() {
        return command instanceof Command.OpenSession;
    }

    boolean isSubmitted() {
        return submitted;
    }

    void submit() {
        submitted = true;
        submitter.submit(command);
    }

    void resubmit() {
        if (submitted) {
            submit();
        }
    }
}
