package io.coord.server.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LogSuppressionExtension.class)
class ReplayTest {
    @Test
    void sameSeedReplaysIdenticalRun() {
        for (long seed = 0; seed < 12; seed++) {
            assertThat(new FullStackRun(seed).run()).isEqualTo(new FullStackRun(seed).run());
        }
    }

    @Test
    void differentSeedsProduceDifferentRuns() {
        assertThat(new FullStackRun(1).run()).isNotEqualTo(new FullStackRun(2).run());
    }
}
