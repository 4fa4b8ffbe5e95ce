package io.coord.server.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.server.internal.simulation.LogSuppressionExtension;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Collections;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(LogSuppressionExtension.class)
class ReplyEncoderTest {
    private static final NodeStat STAT = new NodeStat(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    private static final NodePath PATH = NodePath.of("/" + "\u20ac".repeat(500));
    private static final Identity IDENTITY = new Identity("digest", "\u20ac".repeat(500) + ":hash");

    static Stream<RequestResult> provideResults() {
        return Stream.of(
                RequestResult.EMPTY,
                new RequestResult.StatResult(STAT),
                new RequestResult.CountResult(1),
                new RequestResult.DataResult(new byte[1_000], STAT),
                new RequestResult.CreateResult(PATH, STAT),
                new RequestResult.PathsResult(Collections.nCopies(100, PATH)),
                new RequestResult.AclResult(Collections.nCopies(100, new AclEntry(AclEntry.READ, IDENTITY)), STAT),
                new RequestResult.IdentitiesResult(Collections.nCopies(100, IDENTITY)),
                new RequestResult.MultiResult(Collections.nCopies(100, new RequestResult.CreateResult(PATH, STAT))));
    }

    /** The limit on a reply's size is checked against the estimate. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("provideResults")
    void estimateIsUpperBoundOfReplySize(RequestResult result) {
        FrameWriter out = new FrameWriter(new UnpooledByteBufAllocator(false));

        ReplyEncoder.writeReply(out, 1, 1, OpCode.CREATE2, Collections.nCopies(100, OpCode.CREATE2), result);

        assertThat(ReplyEncoder.estimateBytes(result)).isGreaterThanOrEqualTo(out.getBufferedBytes());
        out.discard();
    }
}
