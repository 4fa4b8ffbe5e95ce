package io.coord.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.coord.core.internal.encoding.DecodeException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that a snapshot is either rejected or yields a state that applies commands and can be snapshotted again. */
class SnapshotFuzzTest {
    static Stream<byte[]> createSeedInputs() {
        return Stream.of(0, 30, 100, 300)
                .map(commandCount -> TestMember.createWithRandomHistory(commandCount)
                        .takeSnapshot()
                        .get(0));
    }

    @MethodSource("createSeedInputs")
    @FuzzTest
    void anyChunkIsRejectedOrLoadsWellFormedState(byte[] chunk) throws DecodeException {
        TestMember member;
        try {
            member = new TestMember(TestMember.loadSnapshot(List.of(chunk), 1));
        } catch (DecodeException e) {
            assertThat(e.getMessage()).isNotBlank();
            return;
        }
        member.zxid = 1L << 40;
        member.applyRandomCommands(30);
        assertThat(ComparableState.of(TestMember.loadSnapshot(member.takeSnapshot(), 2)))
                .isEqualTo(ComparableState.of(member.state));
    }
}
