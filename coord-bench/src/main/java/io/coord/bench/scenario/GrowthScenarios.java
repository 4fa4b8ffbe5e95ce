package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchMember;
import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.cluster.Topology;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.RequestSource;
import io.coord.bench.load.RequestTemplate;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;

/**
 * Measures each dimension at a base size and at ten times that size, on new servers. The time per item should not grow.
 */
final class GrowthScenarios {
    private static final int SESSION_COUNT = 48;
    private static final int MAX_IN_FLIGHT = 32;
    private static final int ZNODES_HEAP_GIB = 8;
    private static final int FILLER_BYTES = 64 * 1024;
    private static final int FILLER_WRITES_PER_POLL = 128;

    /** A scenario body that takes its size before {@code --scale} is applied. */
    @FunctionalInterface
    private interface SizedBody {
        void run(ScenarioContext context, int size) throws Exception;
    }

    private GrowthScenarios() {}

    static List<BenchScenario> createScenarios() {
        return Stream.of(
                        createAtBothSizes(
                                "znodes",
                                "create znodes on a standalone server",
                                1_000_000,
                                GrowthScenarios::measureZnodes),
                        createAtBothSizes(
                                "children",
                                "create and list children of one parent",
                                100_000,
                                GrowthScenarios::measureChildren),
                        createAtBothSizes(
                                "sessions",
                                "open sessions, then reconnect all at once",
                                1_000,
                                GrowthScenarios::measureSessions),
                        createAtBothSizes("watches", "set and fire watches", 100_000, GrowthScenarios::measureWatches),
                        createAtBothSizes(
                                "close",
                                "close a session with ephemerals",
                                10_000,
                                GrowthScenarios::measureSessionClose),
                        createAtBothSizes(
                                "catch-up-diff",
                                "catch up on missed writes",
                                20_000,
                                GrowthScenarios::measureCatchUpByDiff),
                        createAtBothSizes(
                                "catch-up-snapshot",
                                "resynchronize a wiped follower",
                                100_000,
                                GrowthScenarios::measureCatchUpBySnapshot))
                .flatMap(List::stream)
                .toList();
    }

    private static List<BenchScenario> createAtBothSizes(String name, String title, int baseSize, SizedBody body) {
        return List.of(
                new BenchScenario(name, title + ": " + baseSize, context -> body.run(context, baseSize)),
                new BenchScenario(
                        name + "-10x", title + ": " + 10 * baseSize, context -> body.run(context, 10 * baseSize)));
    }

    private static void measureZnodes(ScenarioContext context, int size) throws Exception {
        context.startEnsemble(Topology.of(1).withMaxHeapGiB(ZNODES_HEAP_GIB));
        KeySpace keys = context.createPartitionKeys(size);
        try (StabilityMonitor monitor = new StabilityMonitor(context)) {
            monitor.timeStep("create %s znodes", keys.getNodeCount(), () -> context.createNodes(keys));
        }
    }

    private static void measureChildren(ScenarioContext context, int size) throws Exception {
        KeySpace keys =
                KeySpace.of("/parent/child-#######", context.getOptions().applyScale(size));
        RequestSource listRequests =
                RequestTemplate.getChildren(KeySpace.single("/parent")).toSequentialSource();
        try (StabilityMonitor monitor = new StabilityMonitor(context)) {
            monitor.timeStep("create %s children", keys.getKeyCount(), () -> context.createNodes(keys));
            try (LoadGenerator generator = context.openSessions(1)) {
                monitor.timeStep(
                        "list %s children", keys.getKeyCount(), () -> generator.sendRequests(listRequests, 1, 1));
            }
        }
    }

    private static void measureSessions(ScenarioContext context, int size) throws Exception {
        int count = context.getOptions().applyScale(size);
        List<InetSocketAddress> nextMembers =
                new ArrayList<>(context.getOrStartEnsemble().getClientAddresses());
        Collections.rotate(nextMembers, 1);
        try (StabilityMonitor monitor = new StabilityMonitor(context)) {
            Stopwatch openStopwatch = Stopwatch.start();
            try (LoadGenerator generator = context.openSessions(count)) {
                monitor.reportDuration("open %s sessions", count, openStopwatch.getElapsed());
                monitor.timeStep(
                        "reconnect %s sessions", count, () -> generator.reconnect(nextMembers, CuratorClients.TIMEOUT));
            }
        }
    }

    private static void measureWatches(ScenarioContext context, int size) throws Exception {
        KeySpace keys = context.createNodes(
                KeySpace.of("/watched/group-###/node-###", context.getOptions().applyScale(size)));
        int count = keys.getKeyCount();
        RequestSource watch = RequestTemplate.watchData(keys).toSequentialSource();
        RequestSource write = RequestTemplate.setData(keys, context.getOptions().getDataBytes())
                .toSequentialSource();
        try (StabilityMonitor monitor = new StabilityMonitor(context);
                LoadGenerator generator = context.openSessions(SESSION_COUNT)) {
            monitor.timeStep("set %s watches", count, () -> generator.sendRequests(watch, MAX_IN_FLIGHT, count));
            monitor.timeStep(
                    "fire %s watches",
                    count, () -> generator.triggerWatches(write, MAX_IN_FLIGHT, count, count, _ -> {}));
        }
    }

    /** Measures the time until another session can delete the parent, which proves that every ephemeral is deleted. */
    private static void measureSessionClose(ScenarioContext context, int size) throws Exception {
        KeySpace parent = context.createNodes(KeySpace.single("/owned"));
        KeySpace keys = KeySpace.of("/owned/node-######", context.getOptions().applyScale(size));
        RequestTemplate create =
                RequestTemplate.create(keys, context.getOptions().getDataBytes(), CreateMode.EPHEMERAL);
        try (StabilityMonitor monitor = new StabilityMonitor(context);
                LoadGenerator otherSession = context.openSessions(1)) {
            Stopwatch closeStopwatch;
            try (LoadGenerator ownerSession = context.openSessions(1)) {
                ownerSession.sendRequests(
                        create.toSequentialSource(), SESSION_COUNT * MAX_IN_FLIGHT, keys.getKeyCount());
                closeStopwatch = Stopwatch.start();
            }
            otherSession.sendRequests(RequestTemplate.delete(parent).toSequentialSource(), 1, 1);
            monitor.reportDuration(
                    "close a session with %s ephemerals", keys.getKeyCount(), closeStopwatch.getElapsed());
        }
    }

    private static void measureCatchUpByDiff(ScenarioContext context, int size) throws Exception {
        // ZooKeeper would send a snapshot once the missed log exceeds a third of its last one.
        context.startEnsemble(context.getDefaultTopology()
                .withConfig("commitLogCount=" + (context.getOptions().applyScale(size) + 1_000)));
        RequestSource writes = WorkloadScenarios.createSetDataSource(context);
        int count = context.getOptions().applyScale(size);
        BenchMember follower = context.getOrStartEnsemble().findFollower();
        follower.kill();
        try (LoadGenerator generator = context.openSessions(SESSION_COUNT)) {
            generator.sendRequests(writes, MAX_IN_FLIGHT, count);
        }
        measureRejoin(context, follower, "catch up on %s writes by diff", count);
    }

    private static void measureCatchUpBySnapshot(ScenarioContext context, int size) throws Exception {
        BenchMember follower = context.getOrStartEnsemble().findFollower();
        BenchMember leader = context.getOrStartEnsemble().findLeader();
        follower.kill();
        follower.wipeData();
        context.createNodes(KeySpace.single("/filler"));
        Path firstLogFile = leader.getDataDirectory().getFileSizes("log").firstKey();
        KeySpace keys = context.createNodes(context.createPartitionKeys(size));
        // ZooKeeper always sends an empty follower a snapshot; coord sends its log until the first segment is purged.
        if (context.getServer() == ServerVariant.COORD) {
            writeUntilPurged(context, firstLogFile);
        }
        measureRejoin(context, follower, "catch up on %s znodes by snapshot", keys.getNodeCount());
    }

    private static void writeUntilPurged(ScenarioContext context, Path logFile) throws IOException {
        RequestSource filler = RequestTemplate.setData(KeySpace.single("/filler"), FILLER_BYTES)
                .toSequentialSource();
        Stopwatch stopwatch = Stopwatch.start();
        try (LoadGenerator generator = context.openSessions(2)) {
            while (Files.exists(logFile)) {
                if (!stopwatch.isWithin(CuratorClients.TIMEOUT)) {
                    throw new IOException("the leader did not purge " + logFile + " within "
                            + CuratorClients.TIMEOUT.toSeconds() + " s");
                }
                generator.sendRequests(filler, 8, FILLER_WRITES_PER_POLL);
            }
        }
    }

    /** Measures the time from launching the JVM of {@code follower} until it serves the last write. */
    private static void measureRejoin(ScenarioContext context, BenchMember follower, String title, long itemCount)
            throws Exception {
        KeySpace lastKey = context.createNodes(KeySpace.single("/last"));
        try (StabilityMonitor monitor = new StabilityMonitor(context)) {
            monitor.reportDuration(title, itemCount, RecoveryScenarios.measureTimeToServe(follower, lastKey));
        }
    }
}
