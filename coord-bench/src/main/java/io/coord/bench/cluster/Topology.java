package io.coord.bench.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The parameters of an ensemble that are the same for every server variant.
 *
 * @param linkDelay added to each direction of every link between members; if present, even as zero, the links pass through relays
 * @param config extra lines of zoo.cfg
 */
public record Topology(
        int memberCount, Optional<Duration> linkDelay, int maxHeapGiB, boolean gcLogEnabled, List<String> config) {
    /** Returns the default topology. A {@code memberCount} of 1 means a standalone server. */
    public static Topology of(int memberCount) {
        return new Topology(memberCount, Optional.empty(), 2, false, List.of());
    }

    public Topology withLinkDelay(Duration delay) {
        return new Topology(memberCount, Optional.of(delay), maxHeapGiB, gcLogEnabled, config);
    }

    public Topology withMaxHeapGiB(int heapGiB) {
        return new Topology(memberCount, linkDelay, heapGiB, gcLogEnabled, config);
    }

    public Topology withGcLog() {
        return new Topology(memberCount, linkDelay, maxHeapGiB, true, config);
    }

    public Topology withConfig(String... lines) {
        return new Topology(memberCount, linkDelay, maxHeapGiB, gcLogEnabled, List.of(lines));
    }
}
