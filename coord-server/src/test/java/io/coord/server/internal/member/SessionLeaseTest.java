package io.coord.server.internal.member;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionLeaseTest {
    @ParameterizedTest
    @ValueSource(ints = {40, 500, 4_000, 40_000, Integer.MAX_VALUE})
    void clientDisconnectsAfterLastPermittedFrameBeforeSessionExpiry(int timeoutMillis) {
        SessionLease lease = new SessionLease(timeoutMillis, 0);
        long graceMillis = (SessionLease.getExpiryDelayMillis(timeoutMillis) - timeoutMillis) / 2;
        long lastOutputMillis = timeoutMillis / 3 + graceMillis;

        assertThat(lease.permitsOutput(lastOutputMillis)).isTrue();
        assertThat(lease.permitsOutput(lastOutputMillis + 1)).isFalse();
        assertThat(graceMillis).isBetween(1L, 250L);
        assertThat(lastOutputMillis + graceMillis + 2L * timeoutMillis / 3)
                .isLessThanOrEqualTo(SessionLease.getExpiryDelayMillis(timeoutMillis));
    }

    @Test
    void lateRenewalForEarlierTouchDoesNotShortenLease() {
        SessionLease lease = new SessionLease(3_000, 0);

        lease.renew(10_000);
        lease.renew(2_000);

        assertThat(lease.permitsOutput(11_000)).isTrue();
    }
}
