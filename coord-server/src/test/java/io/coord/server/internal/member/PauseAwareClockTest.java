package io.coord.server.internal.member;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PauseAwareClockTest {
    private long nowMillis = -5_000;
    private final PauseAwareClock clock = new PauseAwareClock(() -> nowMillis, 200);

    @Test
    void tracksRealTimeWhenReadWithinMaxStep() {
        for (int i = 1; i <= 10; i++) {
            nowMillis += 200;
            assertThat(clock.getElapsedMillis()).isEqualTo(200L * i);
        }
    }

    @Test
    void pauseAddsOnlyMaxStep() {
        nowMillis += 60_000;

        assertThat(clock.getElapsedMillis()).isEqualTo(200);
    }
}
