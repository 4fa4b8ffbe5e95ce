package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.command.ErrorCode.BAD_VERSION;
import static io.coord.core.internal.command.ErrorCode.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.NodePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomHistoryTest {
    /** Several times the number of nodes that a snapshot writer visits per call. */
    private static final int BULK_NODE_COUNT = 7_000;

    private final TestMember member = new TestMember();

    private Command applyNextCommand(RandomCommandGenerator generator) {
        member.timeMillis++;
        Command command = generator.nextCommand(member.state, member.timeMillis);
        member.apply(command);
        return command;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void snapshotDuringWritesIsPointInTimeAndReplayConverges(long seed) throws DecodeException {
        StateMachineClient client = member.connect();
        IntStream.range(0, BULK_NODE_COUNT)
                .forEach(i -> client.writeAll(create(RandomCommandGenerator.getBulkPath(i))));
        RandomCommandGenerator generator = new RandomCommandGenerator(seed, BULK_NODE_COUNT);
        for (int round = 0; round < 4; round++) {
            StateSnapshotWriter abortedWriter = member.state.beginSnapshot();
            abortedWriter.nextChunk();
            IntStream.range(0, 500).forEach(_ -> applyNextCommand(generator));
            abortedWriter.abort();
            TestMember restarted = restartDuringWrites(generator, seed + round);
            assertThat(ComparableState.of(restarted.state)).isEqualTo(ComparableState.of(member.state));
            assertThat(restarted.state.getDigest()).isEqualTo(member.state.getDigest());
            if (round == 1) {
                member.state = restarted.state;
            }
        }
    }

    private TestMember restartDuringWrites(RandomCommandGenerator generator, long hashSeed) throws DecodeException {
        ComparableState stateAtSnapshotStart = ComparableState.of(member.state);
        TestMember restarted = new TestMember();
        restarted.zxid = member.zxid;
        restarted.timeMillis = member.timeMillis;
        StateSnapshotWriter writer = member.state.beginSnapshot();
        List<Command> log = new ArrayList<>();
        List<byte[]> chunks = new ArrayList<>();
        for (byte[] chunk = writer.nextChunk(); chunk != null; chunk = writer.nextChunk()) {
            chunks.add(chunk);
            IntStream.range(0, 1_000).forEach(_ -> log.add(applyNextCommand(generator)));
        }
        assertThat(chunks).hasSizeGreaterThan(2);
        restarted.state = TestMember.loadSnapshot(chunks, hashSeed);
        assertThat(ComparableState.of(restarted.state)).isEqualTo(stateAtSnapshotStart);
        for (Command command : log) {
            restarted.timeMillis++;
            restarted.apply(command);
        }
        return restarted;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void failedMultiChangesNoStateAndFiresNoWatch(long seed) {
        StateMachineClient client = member.connect(Identity.SUPER);
        StateMachineClient watcher = member.connect(Identity.SUPER);
        watcher.read(new ReadRequest.AddWatch(NodePath.ROOT, true));
        RandomCommandGenerator generator = new RandomCommandGenerator(seed, 0);
        int rolledBackCount = 0;
        for (int i = 0; i < 1_500; i++) {
            applyNextCommand(generator);
            ComparableState expectedState = ComparableState.of(member.state);
            watcher.drainEvents();
            List<WriteRequest> operations = new ArrayList<>(generator.nextOperations());
            operations.add(new WriteRequest.Reject(BAD_VERSION));
            rolledBackCount += Collections.frequency(
                    client.writeMulti(operations.toArray(WriteRequest[]::new)), new RequestResult.ErrorResult(OK));
            assertThat(ComparableState.of(member.state)).isEqualTo(expectedState);
            assertThat(watcher.drainEvents()).isEmpty();
        }
        assertThat(rolledBackCount).isGreaterThan(200);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void descendantCountsMatchTreeAfterEveryCommandAndRestart(long seed) throws DecodeException {
        RandomCommandGenerator generator = new RandomCommandGenerator(seed, 0);
        for (int i = 0; i < 1_000; i++) {
            applyNextCommand(generator);
            if (i % 100 == 0) {
                member.restartFromSnapshot();
            }
            member.state.openTreeCursor(NodePath.ROOT).advance(Integer.MAX_VALUE, root -> {
                int descendantCount = 0;
                for (DataNode node = root.getFirstChild(); node != null; node = node.getNextInSubtree(root)) {
                    descendantCount++;
                }
                assertThat(root.getDescendantCount()).isEqualTo(descendantCount);
            });
        }
    }

    @Test
    void commandsRoundTripAndTruncatedOrPaddedEntriesAreRejected() throws DecodeException {
        RandomCommandGenerator generator = new RandomCommandGenerator(1, 0);
        CommandCodec codec = new CommandCodec();
        for (int i = 0; i < 1_500; i++) {
            Command command = applyNextCommand(generator);
            codec.encode(command);
            byte[] padded = new byte[codec.length() + 4];
            System.arraycopy(codec.array(), 0, padded, 3, codec.length());
            Command decoded = CommandCodec.decode(padded, 3, codec.length());
            if (command instanceof Command.BindSession) {
                assertThat(decoded)
                        .hasSameClassAs(command)
                        .usingRecursiveComparison()
                        .isEqualTo(command);
            } else {
                assertThat(decoded).isEqualTo(command);
            }
            for (int length : List.of(i % codec.length(), codec.length() + 1)) {
                assertThatThrownBy(() -> CommandCodec.decode(padded, 3, length)).isInstanceOf(DecodeException.class);
            }
        }
    }

    @Test
    void corruptEntryIsRejectedOrAppliedDeterministically() throws DecodeException {
        TestMember otherMember = new TestMember(new CoordStateMachine(2, WatchAndReplyLimits.DEFAULT));
        RandomCommandGenerator generator = new RandomCommandGenerator(1, 0);
        Random random = new Random(1);
        CommandCodec codec = new CommandCodec();
        int rejectedCount = 0;
        for (int zxid = 1; zxid < 20_000; zxid++) {
            codec.encode(generator.nextCommand(member.state, zxid));
            byte[] entry = codec.toByteArray();
            entry[random.nextInt(entry.length)] ^= (byte) (1 << random.nextInt(12));
            try {
                member.state.apply(zxid, zxid, CommandCodec.decode(entry, 0, entry.length), member);
            } catch (DecodeException e) {
                rejectedCount++;
                continue;
            }
            otherMember.state.apply(zxid, zxid, CommandCodec.decode(entry, 0, entry.length), otherMember);
        }
        assertThat(rejectedCount).isPositive();
        otherMember.restartFromSnapshot();
        assertThat(ComparableState.of(otherMember.state)).isEqualTo(ComparableState.of(member.state));
        assertThat(otherMember.state.getDigest()).isEqualTo(member.state.getDigest());
    }

    @Test
    void rejectsUnsupportedSettingsVersion() {
        CommandCodec codec = new CommandCodec();
        codec.encode(new Command.UpdateSettings(new ReplicatedSettings(
                ReplicatedSettings.LATEST_VERSION + 1, false, false, false, 0, Set.of(), 1, false, 1)));
        assertThatThrownBy(() -> CommandCodec.decode(codec.array(), 0, codec.length()))
                .isInstanceOf(DecodeException.class)
                .hasMessageContaining(
                        "unsupported replicated settings version " + (ReplicatedSettings.LATEST_VERSION + 1));
    }

    @Test
    void digestStaysDifferentAfterDivergentResult() {
        TestMember otherMember = new TestMember();
        List<StateMachineClient> clients = List.of(member.connect(), otherMember.connect());
        clients.forEach(client -> client.writeAll(create("/a")));
        assertThat(otherMember.state.getDigest()).isEqualTo(member.state.getDigest());
        clients.get(0).write(delete("/missing"));
        clients.get(1).write(delete("/"));
        clients.forEach(client -> client.writeAll(delete("/a")));
        assertThat(otherMember.state.getDigest()).isNotEqualTo(member.state.getDigest());
    }
}
