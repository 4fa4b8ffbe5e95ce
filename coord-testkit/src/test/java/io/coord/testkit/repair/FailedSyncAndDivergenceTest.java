package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.Command;
import io.coord.server.ServerStatus.Role;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.ServerLogCapture;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests faults that need server internals which the test kit does not expose: the next fsync and the state machine. */
class FailedSyncAndDivergenceTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    @AutoClose
    private final ReservedPorts ports = new ReservedPorts();

    private final Map<ServerRuntime, SimulatedDisk> disksByServer = new HashMap<>();
    private final AcknowledgedWrites writes = new AcknowledgedWrites();

    @TempDir
    private Path directory;

    @AfterEach
    void stopServers() {
        disksByServer.keySet().forEach(ServerRuntime::kill);
    }

    @ParameterizedTest
    @EnumSource
    void memberStopsServingAfterFsyncFailureAndRecoversFromDisk(DiskFaultTarget targetRole) throws IOException {
        startServers(targetRole.ensembleSize);
        ServerRuntime target =
                findServerWithRole(targetRole == DiskFaultTarget.FOLLOWER ? Role.FOLLOWING : Role.LEADING);
        writes.createNodes(target.connectString(), 5);

        try (WireClient client = WireClient.connect(target.connectString())) {
            disksByServer.get(target).failNextSync();
            client.send(WireRequest.create("/during", CreateMode.PERSISTENT));
            targetRole.assertDisconnected(client);
        }

        log.awaitLine("stops serving until its storage opens again");
        disksByServer.keySet().forEach(server -> server.awaitReady(TIMEOUT));
        writes.createNodes(target.connectString(), 5);
        disksByServer.keySet().forEach(server -> writes.assertPresentOn(server.connectString()));
    }

    @ParameterizedTest
    @EnumSource(names = {"FOLLOWING", "LEADING"})
    void divergedMemberQuarantinesItsFilesAndResynchronizes(Role role) throws IOException {
        startServers(3);
        ServerRuntime target = findServerWithRole(role);
        writes.createNodes(target.connectString(), 5);

        target.callWithMember(FailedSyncAndDivergenceTest::applyUnreplicatedEntry)
                .join();

        log.awaitLine("its state differs from that of a quorum");
        log.awaitLine("Quarantined files");
        for (ServerRuntime server : disksByServer.keySet()) {
            server.awaitReady(TIMEOUT);
            writes.assertPresentOn(server.connectString());
        }
        assertThat(disksByServer.keySet())
                .filteredOn(server -> disksByServer.get(server).listFiles().stream()
                        .anyMatch(file -> file.endsWith("damaged-1/manifest")))
                .containsExactly(target);
    }

    private static long applyUnreplicatedEntry(MemberServer member) {
        Command.UpdateSettings entry =
                new Command.UpdateSettings(member.getStateMachine().getSettings());
        member.getStateMachine().apply(member.getReplica().getAppliedZxid(), 0, entry, null);
        return member.getStateMachine().getDigest();
    }

    private void startServers(int memberCount) throws IOException {
        Properties settings = new Properties();
        for (int id = 1; id <= memberCount; id++) {
            settings.setProperty("server." + id, "127.0.0.1:" + ports.reservePort());
        }
        for (int id = 1; id <= memberCount; id++) {
            settings.setProperty("myid", String.valueOf(id));
            settings.setProperty("dataDir", directory.resolve("member-" + id).toString());
            settings.setProperty("clientPort", String.valueOf(ports.reservePort()));
            SimulatedDisk disk = new SimulatedDisk(id);
            ServerHooks hooks = new ServerHooks() {
                @Override
                public Disk getDisk() {
                    return disk;
                }
            };
            disksByServer.put(ServerRuntime.start(ServerConfig.from(settings), hooks), disk);
        }
        disksByServer.keySet().forEach(server -> server.awaitReady(TIMEOUT));
    }

    private ServerRuntime findServerWithRole(Role role) {
        return disksByServer.keySet().stream()
                .filter(server -> server.status().role() == role)
                .findAny()
                .orElseThrow();
    }
}
