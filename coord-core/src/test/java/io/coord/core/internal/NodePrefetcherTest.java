package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.path;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.tree.NodePrefetcher;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodePrefetcherTest {
    @Test
    void prefetchingDoesNotChangeResultsOrState() {
        TestMember baseline = new TestMember();
        TestMember prefetching = new TestMember();
        RandomCommandGenerator generator = new RandomCommandGenerator(1, 0);
        for (int i = 1; i <= 5_000; i++) {
            Command command = generator.nextCommand(baseline.state, baseline.timeMillis);
            if (command instanceof Command.Write write) {
                Request.addPaths(write.request(), prefetching.state.getPrefetcher());
            }
            if (i % 500 == 0) {
                prefetching.state.getPrefetcher().prefetchNodes();
            }
            assertThat(prefetching.apply(command)).isEqualTo(baseline.apply(command));
        }

        assertThat(ComparableState.of(prefetching.state)).isEqualTo(ComparableState.of(baseline.state));
    }

    @Test
    void acceptsInvalidPaths() {
        TestMember member = new TestMember();
        member.connect().writeAll(create("/a"), create("/a/b"), create("/a/c"));
        ComparableState initialState = ComparableState.of(member.state);

        NodePrefetcher prefetcher = member.state.getPrefetcher();
        for (String path : List.of("", "/", "//", "a", "a/b", "/a/", "/a//b", "/a/b/\0", "/a".repeat(10_000))) {
            prefetcher.add(path(path));
        }
        prefetcher.prefetchNodes();

        assertThat(ComparableState.of(member.state)).isEqualTo(initialState);
    }
}
