package io.coord.testkit;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.session.Session;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.SessionRequestProcessor;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** Injects session faults, and advances the timers of sessions and nodes. */
final class SessionFaults {
    private final List<EnsembleMember> members;
    private final EnsembleAwaiter awaiter;

    /** @param members a live view */
    SessionFaults(List<EnsembleMember> members, EnsembleAwaiter awaiter) {
        this.members = members;
        this.awaiter = awaiter;
    }

    void expireSession(long sessionId) {
        if (awaiter.awaitCaughtUp().stream().noneMatch(member -> hasSession(member, sessionId))) {
            throw new IllegalArgumentException("unknown " + formatSession(sessionId));
        }
        proposeUntilDone(
                formatSession(sessionId) + " has not expired",
                (_, state) -> state.getSession(sessionId) == null
                        ? List.of()
                        : List.of(Command.ExpireSession.forAnyConnection(sessionId)));
    }

    void dropConnection(long sessionId) {
        withConnection(sessionId, (_, connection) -> connection.abort());
    }

    void loseNextWriteReply(long sessionId) {
        withConnection(sessionId, (member, connection) -> member.getHooks().loseNextWriteReply(connection.session()));
    }

    void advanceTime(Duration duration) {
        Set<Long> connectedSessionIds = new HashSet<>();
        for (EnsembleMember member : awaiter.awaitCaughtUp()) {
            member.queryMember(SessionFaults::getConnectedSessionIds).ifPresent(connectedSessionIds::addAll);
        }
        members.forEach(member -> member.getHooks().shiftClock(duration));
        awaiter.awaitLeader().runOnEventLoop(leader -> {
            leader.advanceLeaderClock(duration.toMillis(), connectedSessionIds::contains);
            return true;
        });
        // Repeat, because deleting a node can make its parent expire. The leader's own deletion is rate-limited.
        proposeUntilDone(
                "expired container or TTL nodes have not been deleted",
                (leader, state) -> state.findExpiredNodes(leader.getHooks().getWallMillis(), Integer.MAX_VALUE).stream()
                        .<Command>map(Command.DeleteExpiredNode::new)
                        .toList());
    }

    /** Proposes on the leader the commands that {@code commandFinder} returns, until it returns none. */
    private void proposeUntilDone(
            String timeoutMessage, BiFunction<EnsembleMember, CoordStateMachine, List<Command>> commandFinder) {
        awaiter.waitUntil(timeoutMessage, () -> {
            awaiter.awaitCaughtUp();
            EnsembleMember leader = awaiter.awaitLeader();
            return leader.runOnEventLoop(member -> {
                List<Command> commands = commandFinder.apply(leader, member.getStateMachine());
                commands.forEach(member::propose);
                return commands.isEmpty();
            });
        });
        awaiter.awaitCaughtUp();
    }

    private void withConnection(long sessionId, BiConsumer<EnsembleMember, SessionRequestProcessor> action) {
        boolean found = false;
        for (EnsembleMember member : members) {
            found |= member.runOnEventLoop(server -> {
                SessionRequestProcessor connection = server.findProcessor(sessionId);
                if (connection != null) {
                    action.accept(member, connection);
                }
                return connection != null;
            });
        }
        if (!found) {
            throw new IllegalArgumentException(
                    formatSession(sessionId) + " has no connection to a member that is in service");
        }
    }

    private static List<Long> getConnectedSessionIds(MemberServer member) {
        return member.getStateMachine().getSessions().stream()
                .map(Session::getId)
                .filter(sessionId -> member.findProcessor(sessionId) != null)
                .toList();
    }

    private static boolean hasSession(EnsembleMember member, long sessionId) {
        return member.queryMember(server -> server.getStateMachine().getSession(sessionId) != null)
                .orElse(false);
    }

    private static String formatSession(long sessionId) {
        return "session 0x" + Long.toHexString(sessionId);
    }
}
