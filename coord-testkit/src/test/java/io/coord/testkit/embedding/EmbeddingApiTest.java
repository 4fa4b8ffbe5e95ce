package io.coord.testkit.embedding;

import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.awaitLatch;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.embedding.SessionTestSupport.createNode;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.ServerStatus;
import io.coord.server.ServerStatus.Role;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import io.coord.server.recipe.CoordLock;
import io.coord.server.recipe.Hold;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.testkit.CoordEnsemble;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddingApiTest {
    /** Distinguishes the names of this test's server threads from those of other tests. */
    private static final int SERVER_ID = 77;

    @TempDir
    private Path directory;

    @Test
    void roleListenerReceivesEveryRoleWhileOtherListenersBlockOrThrow() {
        List<ServerStatus> receivedStatuses = new CopyOnWriteArrayList<>();
        CountDownLatch release = new CountDownLatch(1);
        try (CoordServer server = newStandaloneBuilder()
                .onRoleChange(status -> awaitLatch(release))
                .onRoleChange(status -> {
                    throw new IllegalStateException("injected listener failure");
                })
                .onRoleChange(receivedStatuses::add)
                .start()) {
            long zxid = awaitResult(server.openSession(TIMEOUT).create("/a", new byte[0], CreateMode.PERSISTENT))
                    .stat()
                    .czxid();

            assertThat(server.status())
                    .isEqualTo(new ServerStatus(
                            SERVER_ID,
                            Role.LEADING,
                            OptionalInt.of(SERVER_ID),
                            (int) (zxid >> 32),
                            zxid,
                            true,
                            new TreeMap<>(Map.of(SERVER_ID, ServerStatus.Health.HEALTHY))));
            awaitWithTimeout().until(() -> receivedStatuses.stream().anyMatch(ServerStatus::ready));
            release.countDown();
        }

        assertThat(receivedStatuses)
                .extracting(ServerStatus::role)
                .startsWith(Role.LOOKING)
                .contains(Role.LEADING)
                .endsWith(Role.STOPPED);
    }

    @Test
    void closeTerminatesAllThreadsIncludingBlockedCallback() {
        CoordServer server = newStandaloneBuilder()
                .onRoleChange(status -> {
                    if (status.ready()) {
                        awaitLatch(new CountDownLatch(1));
                    }
                })
                .start();
        awaitResult(new CoordLock(server.openSession(TIMEOUT), "/lock").acquire());

        server.close();
        server.close();

        assertThat(getServerThreadNames()).isEmpty();
    }

    @Test
    void callbacksRunOnCallbackThreadAndMayCloseServer() {
        List<String> callbackThreadNames = new CopyOnWriteArrayList<>();
        CoordServer server = newStandaloneBuilder().start();
        Runnable closeServer = () -> {
            server.close();
            callbackThreadNames.add(Thread.currentThread().getName());
        };
        CoordSession session = server.openSession(TIMEOUT);
        session.onStateChange(state -> {
            if (state.isFinal()) {
                closeServer.run();
            }
        });
        session.exists("/a", event -> closeServer.run());

        createNode(session, "/a");

        awaitWithTimeout()
                .untilAsserted(() ->
                        assertThat(callbackThreadNames).containsExactly("coord-77-callback", "coord-77-callback"));
        awaitWithTimeout().until(() -> getServerThreadNames().isEmpty());
    }

    @Test
    void fatalErrorNotifiesListenersAndStopsOnlyAffectedServer() {
        AtomicBoolean faultEnabled = new AtomicBoolean();
        ServerHooks faultyHooks = new ServerHooks() {
            @Override
            public void beforeReplies(MemberServer member) {
                if (faultEnabled.get()) {
                    throw new OutOfMemoryError("injected fatal error");
                }
            }
        };
        ServerConfig config = new ServerConfigBuilder()
                .set("myid", String.valueOf(SERVER_ID))
                .set("dataDir", directory.resolve("data").toString())
                .build();
        try (CoordServer otherServer = CoordServer.builder()
                        .dataDir(directory.resolve("neighbour"))
                        .start();
                CoordServer server = ServerRuntime.start(config, faultyHooks)) {
            CompletableFuture<CoordException> errorFromEarlyListener = new CompletableFuture<>();
            server.onFatalError(error -> {
                server.close();
                errorFromEarlyListener.complete(error);
            });
            Hold hold = awaitResult(new CoordLock(server.openSession(TIMEOUT), "/lock").acquire());

            faultEnabled.set(true);

            assertThat(awaitResult(errorFromEarlyListener))
                    .hasMessageContaining("member 77 stopped")
                    .hasCauseInstanceOf(OutOfMemoryError.class);
            CompletableFuture<CoordException> errorFromLateListener = new CompletableFuture<>();
            server.onFatalError(errorFromLateListener::complete);
            assertThat(awaitResult(errorFromLateListener)).isSameAs(awaitResult(errorFromEarlyListener));
            assertThat(hold.isHeld()).isFalse();
            assertThat(server.status().role()).isEqualTo(Role.STOPPED);
            assertThat(createNode(otherServer.openSession(TIMEOUT), "/unharmed"))
                    .isEqualTo("/unharmed");
        }
        newStandaloneBuilder().start().close();
    }

    @Test
    void transfersLeadershipToRequestedMember() {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            ensemble.awaitConvergence();
            CoordServer leader = ensemble.leader().server();
            int successorId = ensemble.followers().get(1).id();
            int epoch = leader.status().epoch();
            assertThatThrownBy(() -> leader.transferLeadership(9, TIMEOUT)).hasMessageContaining("member 9 is not");

            leader.transferLeadership(successorId, TIMEOUT);

            assertThat(leader.status().leader()).hasValue(successorId);
            assertThat(ensemble.leader().server().status().epoch()).isGreaterThan(epoch);
            assertThatThrownBy(() -> leader.transferLeadership(TIMEOUT)).hasMessageContaining("is not the leader");
        }
    }

    private CoordServerBuilder newStandaloneBuilder() {
        return CoordServer.builder().id(SERVER_ID).dataDir(directory.resolve("data"));
    }

    private static List<String> getServerThreadNames() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("coord-" + SERVER_ID + "-"))
                .toList();
    }
}
