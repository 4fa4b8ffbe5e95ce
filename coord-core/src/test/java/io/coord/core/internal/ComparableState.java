package io.coord.core.internal;

import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import java.util.List;
import java.util.Map;

/** The observable replicated state except the digest, as a value for equality assertions. */
record ComparableState(
        List<NodeRecord> nodes, List<String> sessions, List<String> expiredPaths, List<Object> settingsAndCounters) {
    static ComparableState of(CoordStateMachine state) {
        return new ComparableState(
                state.dumpNodes(),
                state.getSessions().stream()
                        .map(session -> formatSession(state, session))
                        .sorted()
                        .toList(),
                sortPaths(state.findExpiredNodes(Long.MAX_VALUE / 2, Integer.MAX_VALUE)),
                List.of(
                        state.getSettings(),
                        state.getNodeCount(),
                        state.getEphemeralCount(),
                        state.getAclCount(),
                        state.getApproximateDataSize(),
                        state.getSizeBytes(),
                        Map.copyOf(state.getSessionCountsByAddress())));
    }

    private static String formatSession(CoordStateMachine state, Session session) {
        RequestResult ephemerals = new StateMachineClient(new TestMember(state), session.getId())
                .read(new ReadRequest.GetEphemerals(NodePath.ROOT));
        return List.of(
                        session.getId(),
                        session.getConnectionId(),
                        session.getConnectionZxid(),
                        session.getTimeoutMillis())
                + " " + session.getIdentities() + sortPaths(((RequestResult.PathsResult) ephemerals).paths());
    }

    private static List<String> sortPaths(List<NodePath> paths) {
        return paths.stream().map(NodePath::toString).sorted().toList();
    }
}
