package io.coord.server.internal.inprocess;

import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.server.internal.member.ConnectParameters;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The state that a session keeps across reconnects. It is confined to the event loop. */
final class SessionResumeState {
    private final ClientWatchManager watchManager = new ClientWatchManager();
    private final Set<Identity> identities = new LinkedHashSet<>();

    private long sessionId;
    private byte[] password = {};
    private int timeoutMillis;
    private long lastZxid;

    SessionResumeState(int timeoutMillis, Identity identity) {
        this.timeoutMillis = timeoutMillis;
        identities.add(identity);
    }

    ConnectParameters toConnectParameters() {
        return new ConnectParameters(sessionId, password, timeoutMillis, lastZxid, List.copyOf(identities));
    }

    /** Returns the parameters of a local session with the same identities. */
    ConnectParameters toReadOnlyParameters() {
        return new ConnectParameters(0, new byte[0], timeoutMillis, lastZxid, List.copyOf(identities));
    }

    void onSessionBound(long sessionId, byte[] password, int negotiatedTimeoutMillis) {
        this.sessionId = sessionId;
        this.password = password;
        timeoutMillis = negotiatedTimeoutMillis;
    }

    /** Records the watch that {@code request} has set, or the identities that it has added. */
    void onReplyFlushed(PendingRequest<?> request) {
        switch (request.getSessionRequest()) {
            case SessionRequest.Read read -> {
                if (read.watcher() != null && !request.hasFailed()) {
                    watchManager.addWatcher(request.getPath(), read.request(), request.getResult(), read.watcher());
                }
            }
            case SessionRequest.Write write -> {
                if (write.request() instanceof WriteRequest.Authenticate authenticate
                        && request.getResult() instanceof RequestResult.EmptyResult) {
                    identities.addAll(authenticate.identities());
                }
            }
            case SessionRequest.Sync _, SessionRequest.NextPage _, SessionRequest.Unwatch _ -> {}
        }
    }

    /** Records that every watch event up to {@code zxid} has been flushed. */
    void advanceLastZxid(long zxid) {
        lastZxid = Math.max(lastZxid, zxid);
    }

    ReadRequest buildSetWatchesRequest() {
        return watchManager.buildSetWatchesRequest(lastZxid);
    }

    ClientWatchManager getWatchManager() {
        return watchManager;
    }

    long getLastZxid() {
        return lastZxid;
    }

    long getSessionId() {
        return sessionId;
    }

    int getTimeoutMillis() {
        return timeoutMillis;
    }
}
