package io.coord.server.internal.member;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InflightBytesLimiterTest {
    private static final int MEBIBYTE = 1 << 20;

    private final List<Runnable> barrierActions = new ArrayList<>();
    private final InflightBytesLimiter limiter = new InflightBytesLimiter(8 * MEBIBYTE, barrierActions::add);

    @Test
    void bytesOfClosedConnectionsCountUntilLeaderHasProcessedThem() {
        limiter.acquire(8 * MEBIBYTE);

        limiter.abandon(8 * MEBIBYTE);

        assertThat(limiter.isFull()).isTrue();
        assertThat(limiter.isFullOfAbandonedRequests()).isTrue();
        barrierActions.forEach(Runnable::run);
        assertThat(limiter.isFull()).isFalse();
        assertThat(limiter.isFullOfAbandonedRequests()).isFalse();
    }

    @Test
    void limitFollowsRecentThroughput() {
        limiter.acquire(6 * MEBIBYTE);
        limiter.release(3 * MEBIBYTE);
        assertThat(limiter.isFull()).isFalse();

        for (int tick = 0; tick < 4; tick++) {
            limiter.tick();
        }

        assertThat(limiter.isFull()).isTrue();
    }
}
