package io.coord.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.session.Session;
import java.util.ArrayList;
import java.util.List;

/** Drives a state machine as a server does, with a zxid counter and a manual clock, and records its callbacks. */
final class TestMember implements ApplyListener {
    static final byte[] PASSWORD_HASH = Session.hashPassword("password".getBytes(UTF_8));

    final List<String> callbacks = new ArrayList<>();
    CoordStateMachine state;
    long zxid;
    long timeMillis = 1_000;

    private final CommandCodec codec = new CommandCodec();
    private long lastSessionId = 100;
    private RequestResult lastResult;

    TestMember() {
        this(new CoordStateMachine(1, WatchAndReplyLimits.DEFAULT));
    }

    TestMember(CoordStateMachine state) {
        this.state = state;
    }

    /** Creates a member and applies random commands. The state is deterministic for a given {@code commandCount}. */
    static TestMember createWithRandomHistory(int commandCount) {
        TestMember member = new TestMember();
        member.apply(TestRequests.ENABLE_ALL_FEATURES);
        member.applyRandomCommands(commandCount);
        return member;
    }

    void applyRandomCommands(int commandCount) {
        RandomCommandGenerator generator = new RandomCommandGenerator(1, 0);
        for (int i = 0; i < commandCount; i++) {
            apply(generator.nextCommand(state, timeMillis));
        }
    }

    /** Encodes, decodes and applies {@code command}. Returns its write result, or null if it produced none. */
    RequestResult apply(Command command) {
        lastResult = null;
        codec.encode(command);
        try {
            state.apply(++zxid, timeMillis, CommandCodec.decode(codec.array(), 0, codec.length()), this);
        } catch (DecodeException e) {
            throw new AssertionError(e);
        }
        return lastResult;
    }

    StateMachineClient connect(Identity... identities) {
        long sessionId = ++lastSessionId;
        apply(new Command.OpenSession(sessionId, sessionId, 10_000, PASSWORD_HASH, List.of(identities)));
        return new StateMachineClient(this, sessionId);
    }

    /** Replaces the state with one loaded from its snapshot, using a different hash seed. */
    void restartFromSnapshot() throws DecodeException {
        state = loadSnapshot(takeSnapshot(), zxid);
    }

    List<byte[]> takeSnapshot() {
        List<byte[]> chunks = new ArrayList<>();
        drainChunks(state.beginSnapshot(), chunks);
        return chunks;
    }

    static void drainChunks(StateSnapshotWriter writer, List<byte[]> chunks) {
        for (byte[] chunk = writer.nextChunk(); chunk != null; chunk = writer.nextChunk()) {
            chunks.add(chunk);
        }
    }

    static CoordStateMachine loadSnapshot(List<byte[]> chunks, long hashSeed) throws DecodeException {
        StateSnapshotLoader loader = new StateSnapshotLoader(hashSeed, WatchAndReplyLimits.DEFAULT);
        for (byte[] chunk : chunks) {
            loader.loadChunk(chunk);
        }
        return loader.finish();
    }

    @Override
    public void onSessionBound(Session session, long connectionId) {
        callbacks.add("bound " + connectionId);
    }

    @Override
    public void onBindRejected(long connectionId) {
        callbacks.add("rejected " + connectionId);
    }

    @Override
    public void onWriteApplied(Session session, RequestResult result) {
        callbacks.add("applied");
        lastResult = result;
    }

    @Override
    public void onSessionClosed(Session session, boolean expired) {
        callbacks.add(expired ? "expired" : "closed");
    }
}
