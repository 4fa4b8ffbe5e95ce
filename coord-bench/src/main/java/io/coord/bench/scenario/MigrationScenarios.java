package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchMember;
import io.coord.bench.cluster.ServerLauncher;
import io.coord.bench.cluster.Topology;
import io.coord.bench.load.KeySpace;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** Measures importing a million znodes from ZooKeeper and exporting them, and ZooKeeper's restart on the same files. */
final class MigrationScenarios {
    private MigrationScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(new BenchScenario(
                "import",
                "import, back up, restore and export a million znodes",
                MigrationScenarios::measureMigration));
    }

    private static void measureMigration(ScenarioContext context) throws Exception {
        Topology standalone = Topology.of(1).withConfig("forceSync=no");
        BenchMember member = context.startEnsemble(ServerLauncher.defaultZooKeeper(), standalone)
                .findLeader();
        KeySpace keys = context.createNodes(context.createPartitionKeys(1_000_000));
        BiConsumer<String, Duration> reporter = (title, duration) ->
                context.reportRow(ResultRow.of(title, Goal.NONE, MetricValue.ofDuration("Result", duration))
                        .withNote(keys.getNodeCount() + " znodes"));
        member.kill();
        // ZooKeeper writes a snapshot at startup. Delete it afterwards, so that coord reads the same files.
        var existingSnapshots =
                member.getDataDirectory().getFileSizes("snapshot.").keySet();
        reporter.accept("ZooKeeper restarts after kill -9", RecoveryScenarios.measureTimeToServe(member, keys));
        member.kill();
        for (Path file : member.getDataDirectory().getFileSizes("snapshot.").keySet()) {
            if (!existingSnapshots.contains(file)) {
                Files.delete(file);
            }
        }
        member.replaceServer(context.getLauncher(), Topology.of(1));
        reporter.accept("coord imports and serves", RecoveryScenarios.measureTimeToServe(member, keys));

        Path dataDirectory = member.getDataDirectory().path();
        Path backup = dataDirectory.resolveSibling("backup");
        reporter.accept(
                "coord backup, verified", timeCommand(context, "backup", "--data-dir", dataDirectory, "--to", backup));
        Path restoreDirectory = dataDirectory.resolveSibling("restored");
        reporter.accept(
                "coord restore", timeCommand(context, "restore", "--data-dir", restoreDirectory, "--from", backup));
        Path exportDirectory = dataDirectory.resolveSibling("exported");
        reporter.accept(
                "coord export",
                timeCommand(context, "export", "--data-dir", restoreDirectory, "--to", exportDirectory));
    }

    /** Returns the run time of {@code command}, including JVM startup. */
    private static Duration timeCommand(ScenarioContext context, Object... command)
            throws IOException, InterruptedException {
        Stopwatch stopwatch = Stopwatch.start();
        context.getLauncher().runTool(command);
        return stopwatch.getElapsed();
    }
}
