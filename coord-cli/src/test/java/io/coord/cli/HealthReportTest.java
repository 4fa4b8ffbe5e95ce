package io.coord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.cli.HealthReport.Health;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthReportTest {
    @Test
    void reportsDownWithTwoLeaders() {
        List<MemberStatusSample> samples = List.of(createSample("leader", 0, "1"), createSample("leader", 0, "1"));

        assertThat(HealthReport.of(samples, samples).getHealth()).isEqualTo(Health.DOWN);
    }

    @Test
    void reportsDegradedOnlyWhileOutstandingRequestsRiseAboveThreshold() {
        List<MemberStatusSample> shortQueue = List.of(createSample("standalone", 150, "1"));
        List<MemberStatusSample> longQueue = List.of(createSample("standalone", 400, "1"));
        List<MemberStatusSample> queueAtThreshold = List.of(createSample("standalone", 100, "1"));

        assertThat(HealthReport.of(shortQueue, longQueue).getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(HealthReport.of(longQueue, shortQueue).getHealth()).isEqualTo(Health.HEALTHY);
        assertThat(HealthReport.of(List.of(createSample("standalone", 0, "1")), queueAtThreshold)
                        .getHealth())
                .isEqualTo(Health.HEALTHY);
    }

    @Test
    void reportsDegradedWhenLatencyExceeds100Millis() {
        List<MemberStatusSample> highLatency = List.of(createSample("standalone", 0, "100.5"));
        List<MemberStatusSample> lowLatency = List.of(createSample("standalone", 0, "2.0E-4"));

        assertThat(HealthReport.of(highLatency, highLatency).getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(HealthReport.of(lowLatency, lowLatency).getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void detectsUnlistedMissingFollowerFromLeaderMetrics() {
        List<MemberStatusSample> samples = List.of(
                MemberStatusSample.parse("a", "Mode: leader\n", "zk_synced_followers\t1\nzk_quorum_size\t3\n"),
                createSample("follower", 0, "1"));

        assertThat(HealthReport.of(samples, samples).checks().get(1))
                .isEqualTo(new HealthReport.HealthCheck("followers", Health.DEGRADED, "1 of 2 synced"));
    }

    private static MemberStatusSample createSample(String mode, int outstanding, String latency) {
        return MemberStatusSample.parse(
                "host",
                "Latency min/avg/max: 0/" + latency + "/900\nOutstanding: " + outstanding + "\nMode: " + mode + "\n",
                "");
    }
}
