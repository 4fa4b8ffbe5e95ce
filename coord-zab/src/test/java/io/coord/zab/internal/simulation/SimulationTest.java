package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void invariantsHoldUnderRandomFaults() {
        SeedRunner.runSelectedSeeds(300, FaultKind.getProtocolKinds(), seed -> {
            RandomFaultRun simulation = new RandomFaultRun(seed);
            assertThat(simulation.run().checker.getAppliedCount()).isPositive();
            return simulation.getFaultCounts();
        });
    }

    @Test
    void sameSeedReplaysIdenticalRun() {
        for (long seed = 0; seed < 5; seed++) {
            SimulatedEnsemble firstRun = new RandomFaultRun(seed).run();
            SimulatedEnsemble secondRun = new RandomFaultRun(seed).run();

            assertThat(secondRun.checker.getChainHash()).isEqualTo(firstRun.checker.getChainHash());
            assertThat(secondRun.scheduler.getEventCount()).isEqualTo(firstRun.scheduler.getEventCount());
            assertThat(secondRun.network.getBytesSent()).isEqualTo(firstRun.network.getBytesSent());
        }
    }
}
