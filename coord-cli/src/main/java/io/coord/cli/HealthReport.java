package io.coord.cli;

import io.coord.server.internal.member.StateSizeMonitor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** The results of the health checks, in triage order: leader, followers, outstanding requests, latency and state size. */
record HealthReport(List<HealthCheck> checks) {
    private static final int OUTSTANDING_THRESHOLD = 100;
    private static final int LATENCY_THRESHOLD_MILLIS = 100;

    /** From best to worst. */
    enum Health {
        HEALTHY,
        DEGRADED,
        DOWN
    }

    /** The result of one check. */
    record HealthCheck(String name, Health health, String finding) {}

    /** Evaluates two samples of each host, taken a short interval apart. Both lists must have the same host order. */
    static HealthReport of(List<MemberStatusSample> previousSamples, List<MemberStatusSample> currentSamples) {
        List<MemberStatusSample> leaders =
                currentSamples.stream().filter(MemberStatusSample::isLeader).toList();
        List<HealthCheck> checks = new ArrayList<>(List.of(
                checkLeader(leaders),
                checkFollowers(leaders, currentSamples),
                checkOutstanding(previousSamples, currentSamples),
                checkLatency(currentSamples)));
        currentSamples.stream()
                .flatMap(sample -> sample.stateSize().stream())
                .max(Comparator.comparingLong(MemberStatusSample.StateSize::getPercent))
                .ifPresent(stateSize -> checks.add(checkStateSize(stateSize)));
        return new HealthReport(checks);
    }

    Health getHealth() {
        return checks.stream()
                .map(HealthCheck::health)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    private static HealthCheck checkLeader(List<MemberStatusSample> leaders) {
        return switch (leaders.size()) {
            case 0 -> new HealthCheck("leader", Health.DOWN, "none of these hosts leads");
            case 1 ->
                new HealthCheck("leader", Health.HEALTHY, leaders.getFirst().host());
            default -> new HealthCheck("leader", Health.DOWN, "more than one: " + joinHosts(leaders));
        };
    }

    /**
     * Checks that all followers are synced. Without the leader's {@code mntr} output, the sampled hosts are assumed to
     * be the ensemble.
     */
    private static HealthCheck checkFollowers(
            List<MemberStatusSample> leaders, List<MemberStatusSample> currentSamples) {
        if (leaders.size() != 1) {
            return new HealthCheck("followers", Health.DOWN, "unknown without exactly one leader");
        }
        MemberStatusSample leader = leaders.getFirst();
        List<MemberStatusSample> unavailable = currentSamples.stream()
                .filter(sample -> !sample.serving() || sample.mode().equals("read-only"))
                .toList();
        int voterCount = leader.voterCount().orElse(currentSamples.size() - countByMode(currentSamples, "observer"));
        int syncedCount = leader.syncedFollowerCount().orElse(countByMode(currentSamples, "follower"));
        String finding = syncedCount + " of " + (voterCount - 1) + " synced"
                + (unavailable.isEmpty() ? "" : "; out: " + joinHosts(unavailable));
        // A serving leader has a quorum, so missing followers mean DEGRADED, not DOWN.
        return new HealthCheck(
                "followers",
                syncedCount >= voterCount - 1 && unavailable.isEmpty() ? Health.HEALTHY : Health.DEGRADED,
                finding);
    }

    private static HealthCheck checkOutstanding(
            List<MemberStatusSample> previousSamples, List<MemberStatusSample> currentSamples) {
        List<MemberStatusSample> rising = new ArrayList<>();
        for (int i = 0; i < currentSamples.size(); i++) {
            if (currentSamples.get(i).outstandingRequests()
                    > Math.max(OUTSTANDING_THRESHOLD, previousSamples.get(i).outstandingRequests())) {
                rising.add(currentSamples.get(i));
            }
        }
        long maxOutstanding = currentSamples.stream()
                .mapToLong(MemberStatusSample::outstandingRequests)
                .max()
                .orElse(0);
        return rising.isEmpty()
                ? new HealthCheck("outstanding", Health.HEALTHY, "at most " + maxOutstanding)
                : new HealthCheck(
                        "outstanding",
                        Health.DEGRADED,
                        "above " + OUTSTANDING_THRESHOLD + " and rising: " + joinHosts(rising));
    }

    private static HealthCheck checkLatency(List<MemberStatusSample> currentSamples) {
        List<MemberStatusSample> slow = currentSamples.stream()
                .filter(sample -> sample.averageLatencyMillis() > LATENCY_THRESHOLD_MILLIS)
                .toList();
        double maxLatencyMillis = currentSamples.stream()
                .mapToDouble(MemberStatusSample::averageLatencyMillis)
                .max()
                .orElse(0);
        return slow.isEmpty()
                ? new HealthCheck(
                        "latency", Health.HEALTHY, "averages at most " + (long) Math.ceil(maxLatencyMillis) + " ms")
                : new HealthCheck(
                        "latency",
                        Health.DEGRADED,
                        "averages above " + LATENCY_THRESHOLD_MILLIS + " ms: " + joinHosts(slow));
    }

    private static HealthCheck checkStateSize(MemberStatusSample.StateSize stateSize) {
        return new HealthCheck(
                "state",
                stateSize.getPercent() < StateSizeMonitor.WARNING_PERCENT ? Health.HEALTHY : Health.DEGRADED,
                stateSize.getPercent() + "% of the limit of " + stateSize.limitBytes() + " bytes");
    }

    private static int countByMode(List<MemberStatusSample> samples, String mode) {
        return (int)
                samples.stream().filter(sample -> sample.mode().equals(mode)).count();
    }

    private static String joinHosts(List<MemberStatusSample> samples) {
        return samples.stream().map(MemberStatusSample::host).collect(Collectors.joining(", "));
    }
}
