package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.backup.Backup;
import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares a member's digest with that of an offline replay of its log, when the log contains reconfigs. */
class OfflineReplayTest {
    private static final String SUPER_CREDENTIALS = "super:secret";
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    @TempDir
    Path directory;

    private CoordEnsemble ensemble;
    private EnsembleMember member;

    private record ZxidAndDigest(long zxid, long digest) {
        static ZxidAndDigest of(StateAndZxid loaded) {
            return new ZxidAndDigest(loaded.zxid(), loaded.state().getDigest());
        }
    }

    @BeforeEach
    void startEnsemble() throws Exception {
        ensemble = CoordEnsemble.builder()
                .reconfigurable()
                .set("coord.electionTimeoutMs", "500")
                .set(
                        "DigestAuthenticationProvider.superDigest",
                        DigestAuthenticationProvider.generateDigest(SUPER_CREDENTIALS))
                .start();
        member = ensemble.followers().getFirst();
    }

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void replayOfDataDirectoryAndBackupMatchesMemberAfterEveryKindOfReconfig() throws Exception {
        ensemble.removeMember(ensemble.addObserver());
        ZooKeeperAdmin client = new ZooKeeperAdmin(member.connectString(), 30_000, _ -> {});
        try (ReservedPorts ports = new ReservedPorts()) {
            assertThatThrownBy(() -> client.reconfigure(null, "9", null, -1, null))
                    .isInstanceOf(KeeperException.NoAuthException.class);
            client.addAuthInfo("digest", SUPER_CREDENTIALS.getBytes(UTF_8));
            assertThatThrownBy(() -> client.reconfigure(null, "9", null, 7, null))
                    .isInstanceOf(KeeperException.BadVersionException.class);
            client.reconfigure(null, "9", null, -1, null);
            String offlineVoters =
                    "server.8=127.0.0.1:%d,server.9=127.0.0.1:%d".formatted(ports.reservePort(), ports.reservePort());
            assertThatThrownBy(() -> client.reconfigure(null, null, offlineVoters, -1, null))
                    .isInstanceOf(KeeperException.NewConfigNoQuorum.class);
        } finally {
            client.close();
        }

        ZxidAndDigest expected = readLiveDigest();

        assertThat(replayBackup(expected.zxid())).isEqualTo(expected);
        assertThat(replayDataDirectory()).isEqualTo(expected);
    }

    @Test
    void replayOfDataDirectoryTakesMembershipFromSnapshotMetadata() throws Exception {
        EnsembleMember observer = ensemble.addObserver();
        takeSnapshot();
        ensemble.removeMember(observer);

        ZxidAndDigest expected = readLiveDigest();

        assertThat(replayDataDirectory()).isEqualTo(expected);
    }

    @Test
    void replayOfBackupTakesMembershipFromFirstControlEntry() throws Exception {
        takeSnapshot();
        ensemble.moveLeadershipTo(ensemble.followers().getLast());
        ensemble.leader().server().reconfigure(Map.of(), Set.of(9), TIMEOUT);

        ZxidAndDigest expected = readLiveDigest();

        assertThat(replayBackup(expected.zxid())).isEqualTo(expected);
    }

    @Test
    void backupLoadsWhenReconfigPrecedesFirstControlEntry() throws Exception {
        takeSnapshot();
        ensemble.leader().server().reconfigure(Map.of(), Set.of(9), TIMEOUT);

        long zxid = readLiveDigest().zxid();

        assertThat(replayBackup(zxid).zxid()).isEqualTo(zxid);
    }

    private ZxidAndDigest readLiveDigest() {
        ensemble.awaitConvergence();
        return member.queryMember(server -> new ZxidAndDigest(
                        server.getReplica().getAppliedZxid(),
                        server.getStateMachine().getDigest()))
                .orElseThrow();
    }

    private void takeSnapshot() {
        ensemble.awaitConvergence();
        assertThat(member.runOnEventLoop(server -> server.getReplica().requestSnapshot()))
                .isTrue();
        awaitWithTimeout().until(() -> !openStorage().getManifest().snapshots().isEmpty());
    }

    private ZxidAndDigest replayBackup(long zxid) throws IOException {
        awaitWithTimeout().until(() -> openStorage().getCommittedZxid().orElse(0) >= zxid);
        return ZxidAndDigest.of(Backup.createBackup(StorageConfig.of(member.dataDir()), directory.resolve("backup")));
    }

    private ZxidAndDigest replayDataDirectory() throws IOException {
        member.stop();
        return ZxidAndDigest.of(OfflineStateLoader.loadStoppedMember(StorageConfig.of(member.dataDir())));
    }

    private ReadOnlyStorage openStorage() throws IOException {
        return ReadOnlyStorage.openIfExists(StorageConfig.of(member.dataDir()), new LocalDisk())
                .orElseThrow();
    }
}
