package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;

class CoordEnsembleTest {
    @Test
    void isolatesSettingsAndTreesOfTwoEnsembles() {
        Map<Object, Object> initialProperties = Map.copyOf(System.getProperties());
        try (CoordEnsemble smallBufferEnsemble = CoordEnsemble.builder()
                        .set("jute.maxbuffer", "2000")
                        .set("DigestAuthenticationProvider.superDigest", "super:lK75jTNcA+U9vtVEw5vB51mj/w4=")
                        .start();
                CoordEnsemble defaultEnsemble = CoordEnsemble.start(3);
                WireClient rejectedClient =
                        WireClient.connect(smallBufferEnsemble.member(1).connectString());
                WireClient acceptedClient =
                        WireClient.connect(defaultEnsemble.member(1).connectString())) {
            WireRequest largeRequest = WireRequest.create("/large", new byte[4000], CreateMode.PERSISTENT);

            rejectedClient.send(largeRequest);

            assertThat(rejectedClient.readUntilClosed()).isEmpty();
            assertThat(acceptedClient.call(largeRequest).code()).isEqualTo(Code.OK);
            assertThat(smallBufferEnsemble.dumpTree()).doesNotContain("/large");
            assertThat(System.getProperties().stringPropertyNames())
                    .filteredOn(name -> !initialProperties.containsKey(name))
                    .noneMatch(name -> name.matches("(zookeeper|jute|coord|io.netty).*"));
        }
    }

    @Test
    void memberSettingOverridesSharedSettingAndChangesOnRestart() {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                .set("maxSessionTimeout", "7000")
                .set(2, "maxSessionTimeout", "8000")
                .start()) {
            ensemble.member(3).set("maxSessionTimeout", "9000");
            ensemble.member(3).restart();
            ensemble.awaitConvergence();

            assertThat(ensemble.members())
                    .map(member -> {
                        try (WireClient client = WireClient.connect(member.connectString())) {
                            return client.getConnectResponse().getTimeOut();
                        }
                    })
                    .containsExactly(7000, 8000, 9000);
        }
    }

    @Test
    void ensemblesStartInParallelAndKeepAddressesAcrossRestarts() throws Exception {
        Callable<String> task = () -> {
            try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
                String addresses = ensemble.connectString();
                ensemble.members().forEach(EnsembleMember::kill);
                ensemble.members().forEach(EnsembleMember::restart);
                ensemble.awaitReady();
                for (String address : List.of(addresses.split(","))) {
                    assertThat(FourLetterCommandClient.sendCommand(address, "srvr"))
                            .contains("Mode:");
                }
                return addresses;
            }
        };
        ExecutorService executor = Executors.newFixedThreadPool(8);
        try {
            for (Future<String> result : executor.invokeAll(Collections.nCopies(16, task))) {
                assertThat(result.get()).startsWith("127.0.0.1:");
            }
        } finally {
            executor.shutdown();
        }
    }

    @Test
    void repeatedStartAndCloseLeaksNoThreadsOrFileDescriptors() {
        assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean);
        var operatingSystem = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        CoordEnsemble.start(3).close();
        long descriptorCountBefore = operatingSystem.getOpenFileDescriptorCount();
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

        for (int round = 0; round < 500; round++) {
            boolean closeDuringElection = round % 10 == 0;
            try (CoordEnsemble ensemble = CoordEnsemble.start(closeDuringElection ? 3 : 1)) {
                if (closeDuringElection) {
                    ensemble.leader().kill();
                }
            }
        }

        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("coord-"))
                .allMatch(threadsBefore::contains);
        // Allow for files that the JVM opens itself. A leak would add a descriptor in each of at least 50 rounds.
        assertThat(operatingSystem.getOpenFileDescriptorCount()).isLessThan(descriptorCountBefore + 10);
    }

    @Test
    void failedWaitReportsStateOfEachMember() {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            ensemble.member(1).kill();
            ensemble.member(2).freeze();
            ensemble.isolate(ensemble.member(3));

            Thread.currentThread().interrupt();

            assertThatThrownBy(ensemble::leader)
                    .hasMessageContainingAll("no leader was elected", ": stopped", ": frozen", "cannot reach [1, 2]");
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void failedStartStopsAlreadyStartedMembers() throws IOException {
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
        try (ServerSocket occupiedSocket = new ServerSocket(0, 1, InetAddress.getByName(ReservedPort.HOST))) {
            CoordEnsemble.Builder builder =
                    CoordEnsemble.builder().set(3, "clientPort", String.valueOf(occupiedSocket.getLocalPort()));

            assertThatThrownBy(builder::start).hasMessageContaining("cannot listen for clients");
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("coord-"))
                .allMatch(threadsBefore::contains);
    }

    @Test
    void partitionBuffersWriteUntilHealed() {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().set("coord.electionTimeoutMs", "60000").start()) {
            EnsembleMember follower = ensemble.followers().get(0);
            try (WireClient client = WireClient.connect(follower.connectString())) {
                ensemble.partitionOneWay(ensemble.leader(), follower);
                client.send(WireRequest.create("/late", CreateMode.PERSISTENT));

                awaitWithTimeout().until(() -> ensemble.leader().dumpTree().contains("/late"));
                assertThat(follower.dumpTree()).doesNotContain("/late");
                ensemble.heal();
                assertThat(client.readReply().code()).isEqualTo(Code.OK);
            }
        }
    }

    @Test
    void delayAppliesInBothDirections() {
        Duration delay = Duration.ofMillis(50);
        try (CoordEnsemble ensemble = CoordEnsemble.start(3);
                WireClient client = WireClient.connect(ensemble.leader().connectString())) {
            ensemble.delay(ensemble.leader(), delay);
            long startNanos = System.nanoTime();

            client.call(WireRequest.create("/slow", CreateMode.PERSISTENT)).requireOk();

            assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(delay.multipliedBy(2));
        }
    }
}
