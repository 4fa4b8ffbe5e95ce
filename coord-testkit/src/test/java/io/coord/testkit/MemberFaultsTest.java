package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberFaultsTest {
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("coord.electionTimeoutMs", "400").start();

    @AfterEach
    void closeEnsemble() {
        ensemble.close();
    }

    @Test
    void acknowledgedWritesSurviveKillingEveryMember() {
        createNode(ensemble.leader(), "/kept");

        ensemble.members().forEach(EnsembleMember::kill);
        ensemble.members().forEach(EnsembleMember::restart);

        assertAllMembersHaveNode("/kept");
    }

    @Test
    void killDiscardsUnsyncedWrite() {
        try (CoordEnsemble standalone = CoordEnsemble.start(1);
                WireClient client = WireClient.connect(standalone.connectString())) {
            EnsembleMember member = standalone.member(1);
            client.call(WireRequest.create("/synced", CreateMode.PERSISTENT)).requireOk();
            member.stallDisk();
            client.send(WireRequest.create("/unsynced", CreateMode.PERSISTENT));
            awaitWithTimeout().until(() -> logFilesContain(member, "/unsynced"));

            member.kill();
            member.restart();
            standalone.awaitConvergence();

            assertThat(standalone.dumpTree()).contains("/synced").doesNotContain("/unsynced");
        }
    }

    @Test
    void frozenLeaderIsReplacedAndCatchesUpAfterResume() {
        EnsembleMember frozenLeader = ensemble.leader();

        frozenLeader.freeze();
        createNode(ensemble.leader(), "/meanwhile");

        assertThat(frozenLeader.describe()).contains("frozen, leading");
        assertThat(frozenLeader.dumpTree()).doesNotContain("/meanwhile");
        frozenLeader.resume();
        assertAllMembersHaveNode("/meanwhile");
    }

    @Test
    void memberKilledWhileFrozenSendsNoReply() {
        EnsembleMember member = ensemble.followers().get(0);
        try (WireClient client = WireClient.connect(member.connectString())) {
            member.freeze();
            client.send(WireRequest.exists("/", false));

            member.kill();

            assertThat(client.readUntilClosed()).isEmpty();
        }
    }

    @Test
    void wipedMemberResynchronizes() {
        createNode(ensemble.leader(), "/kept");
        EnsembleMember wipedMember = ensemble.followers().get(0);

        wipedMember.wipe();

        assertThat(wipedMember.dataDir()).isEmptyDirectory();
        wipedMember.restart();
        assertAllMembersHaveNode("/kept");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void memberWithDiskFaultIsNotReadyUntilRepaired(boolean diskFull) {
        EnsembleMember member = ensemble.followers().get(0);
        Runnable injectFault = diskFull ? member::fillDisk : member::failDisk;

        injectFault.run();
        createNode(ensemble.leader(), "/meanwhile");

        awaitWithTimeout().until(() -> !member.isReady());
        assertThat(member.describe()).contains(diskFull ? "disk full" : "disk failing");
        member.repairDisk();
        assertAllMembersHaveNode("/meanwhile");
    }

    @Test
    void transfersLeadershipToEachMember() {
        for (EnsembleMember member : ensemble.members()) {
            ensemble.moveLeadershipTo(member);

            assertThat(member.describe()).contains("leading");
        }
    }

    @Test
    void isolatedLeaderIsReplacedAndCatchesUpAfterHeal() {
        EnsembleMember isolatedLeader = ensemble.leader();

        ensemble.isolate(isolatedLeader);
        createNode(ensemble.leader(), "/meanwhile");

        assertThat(isolatedLeader.dumpTree()).doesNotContain("/meanwhile");
        ensemble.heal();
        assertAllMembersHaveNode("/meanwhile");
    }

    @Test
    void closeSucceedsWithActiveFaults() {
        Path directory = ensemble.member(1).dataDir().getParent();
        try (WireClient client = WireClient.connect(ensemble.leader().connectString())) {
            ensemble.members().forEach(EnsembleMember::stallDisk);
            client.send(WireRequest.create("/stuck", CreateMode.PERSISTENT));
            awaitWithTimeout().until(() -> logFilesContain(ensemble.member(2), "/stuck"));
        }
        ensemble.member(1).freeze();
        ensemble.isolate(ensemble.member(2));
        ensemble.member(3).failDisk();

        ensemble.close();

        assertThat(directory).doesNotExist();
        assertThat(ensemble.members()).noneMatch(EnsembleMember::isRunning);
        assertThatThrownBy(ensemble.member(1)::restart)
                .hasMessage("cannot restart member 1: it was removed or the ensemble is closed");
    }

    private void assertAllMembersHaveNode(String path) {
        ensemble.awaitConvergence();
        assertThat(ensemble.members())
                .allSatisfy(member -> assertThat(member.dumpTree()).contains(path));
    }

    private static void createNode(EnsembleMember member, String path) {
        try (WireClient client = WireClient.connect(member.connectString())) {
            client.call(WireRequest.create(path, CreateMode.PERSISTENT)).requireOk();
        }
    }

    private static boolean logFilesContain(EnsembleMember member, String text) throws IOException {
        try (Stream<Path> files = Files.list(member.dataDir().resolve("coord-log"))) {
            for (Path file : files.toList()) {
                if (Files.size(file) > 0 && new String(Files.readAllBytes(file), UTF_8).contains(text)) {
                    return true;
                }
            }
            return false;
        }
    }
}
