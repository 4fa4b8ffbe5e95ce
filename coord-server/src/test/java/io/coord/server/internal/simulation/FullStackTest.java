package io.coord.server.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.simulation.FaultKind;
import io.coord.zab.internal.simulation.SeedRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LogSuppressionExtension.class)
class FullStackTest {
    @Test
    void clientInvariantsHoldUnderRandomFaults() {
        SeedRunner.runSelectedSeeds(300, FaultKind.getFullStackKinds(), seed -> {
            FullStackRun simulation = new FullStackRun(seed);
            assertThat(simulation.run().lastZxid()).isPositive();
            return simulation.getFaultCounts();
        });
    }
}
