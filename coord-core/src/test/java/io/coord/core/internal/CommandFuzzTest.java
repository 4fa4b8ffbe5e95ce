package io.coord.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.encoding.DecodeException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that an entry either fails to decode and has no effect, or yields a state that a snapshot restores. */
class CommandFuzzTest {
    private static final int INITIAL_COMMAND_COUNT = 60;

    /** Returns commands with the next sequence number, so that they and their mutations pass the session checks. */
    static Stream<byte[]> createSeedInputs() {
        TestMember member = TestMember.createWithRandomHistory(INITIAL_COMMAND_COUNT);
        RandomCommandGenerator generator = new RandomCommandGenerator(2, 0);
        CommandCodec codec = new CommandCodec();
        return IntStream.range(0, 40).mapToObj(_ -> {
            codec.encode(generator.nextCommand(member.state, member.timeMillis));
            return codec.toByteArray();
        });
    }

    @MethodSource("createSeedInputs")
    @FuzzTest
    void anyEntryIsRejectedOrYieldsRestorableState(byte[] entry) throws DecodeException {
        TestMember member = TestMember.createWithRandomHistory(INITIAL_COMMAND_COUNT);
        long initialDigest = member.state.getDigest();
        try {
            member.state.apply(++member.zxid, member.timeMillis, CommandCodec.decode(entry, 0, entry.length), member);
        } catch (DecodeException e) {
            assertThat(member.state.getDigest()).isEqualTo(initialDigest);
            return;
        }
        assertThat(ComparableState.of(TestMember.loadSnapshot(member.takeSnapshot(), 2)))
                .isEqualTo(ComparableState.of(member.state));
    }
}
