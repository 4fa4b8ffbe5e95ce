package io.coord.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.Watcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A session's connection to a {@link TestMember}. */
final class StateMachineClient implements Watcher {
    final long sessionId;
    long lastEventZxid;

    private final TestMember member;
    private final List<String> events = new ArrayList<>();
    private Session session;

    StateMachineClient(TestMember member, long sessionId) {
        this.member = member;
        this.sessionId = sessionId;
    }

    RequestResult write(WriteRequest request) {
        return member.apply(new Command.Write(
                sessionId, session().getConnectionZxid(), session().getSequence() + 1, request));
    }

    /** Applies each request and asserts that it succeeds. */
    void writeAll(WriteRequest... requests) {
        for (WriteRequest request : requests) {
            assertThat(write(request)).isNotNull().isNotInstanceOf(RequestResult.ErrorResult.class);
        }
    }

    RequestResult read(ReadRequest readRequest) {
        return member.state.read(readRequest, this);
    }

    ErrorCode executeForCode(Request request) {
        return getErrorCode(
                request instanceof ReadRequest readRequest ? read(readRequest) : write((WriteRequest) request));
    }

    List<RequestResult> writeMulti(WriteRequest... operations) {
        return ((RequestResult.MultiResult) write(new WriteRequest.Multi(List.of(operations)))).results();
    }

    String createAndGetPath(WriteRequest create) {
        return ((RequestResult.CreateResult) write(create)).path().toString();
    }

    NodeStat getStat(String path) {
        return ((RequestResult.StatResult) read(new ReadRequest.Exists(NodePath.of(path), false))).stat();
    }

    String getDataAsString(String path) {
        byte[] data = ((RequestResult.DataResult) read(new ReadRequest.GetData(NodePath.of(path), false))).data();
        return data == null ? null : new String(data, UTF_8);
    }

    List<String> getChildren(String path) {
        return ((RequestResult.ChildrenResult) read(new ReadRequest.GetChildren(NodePath.of(path), false)))
                .names()
                .toList();
    }

    /** Returns the watch events received since the previous call. */
    List<String> drainEvents() {
        List<String> drainedEvents = List.copyOf(events);
        events.clear();
        return drainedEvents;
    }

    static ErrorCode getErrorCode(RequestResult result) {
        return result instanceof RequestResult.ErrorResult errorResult ? errorResult.error() : ErrorCode.OK;
    }

    @Override
    public Session session() {
        session = Objects.requireNonNullElse(member.state.getSession(sessionId), session);
        return session;
    }

    @Override
    public void onEvent(EventType type, NodePath path, long zxid) {
        events.add(type + " " + path);
        member.callbacks.add("event");
        lastEventZxid = zxid;
    }
}
