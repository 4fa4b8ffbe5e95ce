package io.coord.testkit.migration;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.BackgroundWriter;
import io.coord.testkit.fixture.FourLetterCommandClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replaces the members of an ensemble of the released jar one by one, under load. The {@code upgrade} profile runs it. */
class RollingUpgradeRun {
    @TempDir
    Path directory;

    @AutoClose
    private final ReservedPorts ports = new ReservedPorts();

    private List<ServerInstallation> members;
    private BackgroundWriter writer;

    @BeforeEach
    void startReleasedEnsembleUnderLoad() throws Exception {
        members = ServerInstallation.createEnsemble(directory, ports);
        for (ServerInstallation member : members) {
            member.addSetting("coord.snapshotLogBytes=20000");
            member.addSetting("4lw.commands.whitelist=mntr");
            member.startReleasedCoord();
        }
        awaitAllServing();
        writer = new BackgroundWriter(String.join(",", getAddresses()));
    }

    @AfterEach
    void stopEnsemble() throws Exception {
        for (ServerInstallation member : members) {
            member.close();
        }
        writer.close();
    }

    @Test
    void upgradeKeepsSessionAndWritesAndRaisesFeatureLevelLast() throws Exception {
        for (ServerInstallation member : members) {
            upgradeMember(member);
            if (member != members.getLast()) {
                assertThat(readMetrics(member)).contains("zk_feature_level\t1");
            }
        }

        awaitWithTimeout().until(() -> readMetrics(members.getFirst()).contains("zk_feature_level\t2"));
        writer.stopAndVerify(getAddresses());
    }

    @Test
    void ensembleHeldAtFeatureLevel1ReturnsToReleasedJarAndUpgradesAgain() throws Exception {
        for (ServerInstallation member : members) {
            member.addSetting("coord.maxFeatureLevel=1");
            upgradeMember(member);
        }

        for (ServerInstallation member : members) {
            member.stopCoord();
            member.startReleasedCoord();
            awaitAllServing();
            writer.awaitProgress();
        }
        for (ServerInstallation member : members) {
            upgradeMember(member);
        }

        writer.stopAndVerify(getAddresses());
    }

    private void upgradeMember(ServerInstallation member) throws Exception {
        writer.awaitProgress();
        member.stopProcess();
        member.startCoord();
        member.awaitCoordReady();
        awaitAllServing();
        writer.awaitProgress();
    }

    private void awaitAllServing() throws Exception {
        for (ServerInstallation member : members) {
            member.connectAsSuperuser().close();
        }
    }

    private String[] getAddresses() {
        return members.stream().map(member -> member.address).toArray(String[]::new);
    }

    private static String readMetrics(ServerInstallation member) throws IOException {
        return FourLetterCommandClient.sendCommand(member.address, "mntr");
    }
}
