package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.api.FeatureLevel;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Starts from an ensemble whose members all speak version 1. */
class FeatureLevelTest {
    private final SimulatedEnsemble ensemble =
            SimulatedEnsemble.of(3, config -> config.withMaxFeatureLevel(FeatureLevel.INITIAL));

    @Test
    void risesOnlyOnceEveryMemberIsUpgraded() {
        for (SimulatedNode node : ensemble.getNodes()) {
            assertThat(getFeatureLevels()).containsOnly(FeatureLevel.INITIAL);
            node.upgrade();
            ensemble.commitWrites(node, 1);
            ensemble.awaitConvergence();
        }

        assertThat(getFeatureLevels()).containsOnly(FeatureLevel.LATEST);
    }

    @Test
    void staysWhileOneMemberIsDown() {
        ensemble.getNode(1).kill();
        ensemble.getNode(2).upgrade();
        ensemble.getNode(3).upgrade();
        ensemble.commitWrites(ensemble.getNode(2), 1);
        ensemble.runForMillis(10_000);

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(getFeatureLevels()).containsOnly(FeatureLevel.INITIAL);
    }

    @Test
    void cannotBeLowered() {
        ensemble.getNodes().forEach(SimulatedNode::upgrade);
        ensemble.awaitConvergence();
        SimulatedNode node = ensemble.getNode(1);
        node.shutDown();
        node.config = node.config.withMaxFeatureLevel(FeatureLevel.INITIAL);
        node.failureExpected = true;

        node.start();

        assertThat(node.failure).hasMessageContaining("feature level 2, above coord.maxFeatureLevel=1");
    }

    private List<Integer> getFeatureLevels() {
        return ensemble.getNodes().stream()
                .map(node -> node.getProcess().replica.getFeatureLevel())
                .toList();
    }
}
