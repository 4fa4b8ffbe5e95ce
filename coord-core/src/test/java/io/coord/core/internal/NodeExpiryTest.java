package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithTtl;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.paths;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.command.ErrorCode.BAD_ARGUMENTS;
import static io.coord.core.internal.command.ErrorCode.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeExpiryTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect();

    private boolean existsAfterDeleteExpired(String path) {
        member.apply(new Command.DeleteExpiredNode(path(path)));
        return client.executeForCode(new ReadRequest.Exists(path(path), false)) == OK;
    }

    @Test
    void containerExpiresAfterLastChildIsDeleted() {
        client.writeAll(create("/c", NodeCreateMode.CONTAINER));
        client.writeMulti(create("/c/undone"), delete("/missing"));
        assertThat(member.state.findExpiredNodes(Long.MAX_VALUE, 10)).isEmpty();
        client.writeAll(create("/c/child"));
        assertThat(existsAfterDeleteExpired("/c")).isTrue();
        client.writeAll(delete("/c/child"));
        assertThat(client.getStat("/c").ephemeralOwner()).isZero();
        assertThat(member.state.findExpiredNodes(member.timeMillis, 10)).isEqualTo(paths("/c"));
        client.read(watchData("/c"));
        assertThat(existsAfterDeleteExpired("/c")).isFalse();
        assertThat(client.drainEvents()).containsExactly("DELETED /c");
        assertThat(member.state.findExpiredNodes(member.timeMillis, 10)).isEmpty();
    }

    @Test
    void nodesExpireStrictlyAfterDeadline() {
        member.apply(ENABLE_ALL_FEATURES);
        client.writeAll(
                createWithTtl("/late", 200), createWithTtl("/soon", 100), create("/unused", NodeCreateMode.CONTAINER));
        assertThat(member.state.findExpiredNodes(1100, 10)).isEmpty();
        assertThat(member.state.findExpiredNodes(1101, 10)).isEqualTo(paths("/soon"));
        assertThat(member.state.findExpiredNodes(1501, 10)).isEqualTo(paths("/soon", "/late", "/unused"));
        assertThat(member.state.findExpiredNodes(1501, 1)).isEqualTo(paths("/soon"));
    }

    @Test
    void doesNotDeleteNodeThatIsNoLongerExpired() {
        member.apply(ENABLE_ALL_FEATURES);
        List<String> ttlPaths = List.of("/updated", "/parent", "/remade", "/untouched");
        ttlPaths.forEach(ttlPath -> client.writeAll(createWithTtl(ttlPath, 100)));
        member.timeMillis += 101;
        assertThat(member.state.findExpiredNodes(member.timeMillis, 10)).hasSize(4);
        client.writeAll(
                setData("/updated", "x"), create("/parent/child"), delete("/remade"), createWithTtl("/remade", 100));
        assertThat(member.state.findExpiredNodes(member.timeMillis, 10)).isEqualTo(paths("/untouched"));
        assertThat(ttlPaths).map(this::existsAfterDeleteExpired).containsExactly(true, true, true, false);
        assertThat(existsAfterDeleteExpired("/parent/child")).isTrue();
    }

    @Test
    void rejectsTtlOutOfRange() {
        member.apply(ENABLE_ALL_FEATURES);
        assertThat(client.executeForCode(createWithTtl("/a", 0))).isEqualTo(BAD_ARGUMENTS);
        assertThat(client.executeForCode(createWithTtl("/a", 1L << 40))).isEqualTo(BAD_ARGUMENTS);
        assertThat(client.executeForCode(createWithTtl("/a", (1L << 40) - 1))).isEqualTo(OK);
    }
}
