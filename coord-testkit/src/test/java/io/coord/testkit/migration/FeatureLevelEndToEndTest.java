package io.coord.testkit.migration;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.BackgroundWriter;
import io.coord.testkit.fixture.FourLetterCommandClient;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FeatureLevelEndToEndTest {
    @Test
    void levelRisesWithLastUpgradedMemberWhileClientWrites() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("coord.maxFeatureLevel", "1")
                        .set("4lw.commands.whitelist", "mntr")
                        .start();
                BackgroundWriter writer = new BackgroundWriter(ensemble.connectString())) {
            for (EnsembleMember member : ensemble.members()) {
                assertThat(readMetrics(ensemble.leader())).contains("zk_feature_level\t1");
                member.set("coord.maxFeatureLevel", "2");
                member.restart();
                ensemble.awaitReady();
                writer.awaitProgress();
            }

            awaitWithTimeout().until(() -> readMetrics(ensemble.leader()).contains("zk_feature_level\t2"));
            writer.stopAndVerify(ensemble.members().stream()
                    .map(EnsembleMember::connectString)
                    .toArray(String[]::new));
        }
    }

    private static String readMetrics(EnsembleMember member) throws IOException {
        return FourLetterCommandClient.sendCommand(member.connectString(), "mntr");
    }
}
