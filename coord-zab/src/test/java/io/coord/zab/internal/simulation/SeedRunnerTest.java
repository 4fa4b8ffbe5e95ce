package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SeedRunnerTest {
    @Test
    void failsIfNoSeedReachesAnExpectedFaultKind() {
        assertThatThrownBy(() -> new SeedRunner(0, 3)
                        .runSeeds(Set.of(FaultKind.KILL, FaultKind.WIPE), _ -> Map.of(FaultKind.KILL, 2L)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("{KILL=6}", "WIPE");
    }

    @Test
    void failureNamesLowestFailingSeed() {
        assertThatThrownBy(() -> new SeedRunner(5, 4).runSeeds(Set.of(), seed -> {
                    assertThat(seed).isLessThan(7);
                    return Map.of();
                }))
                .hasMessageStartingWith("Replay with -Dseed=7 ");
    }
}
