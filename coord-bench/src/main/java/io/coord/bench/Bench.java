package io.coord.bench;

import io.coord.bench.ScenarioSelector.SelectedScenario;
import io.coord.bench.cluster.DirectoryTree;
import io.coord.bench.cluster.ServerLauncher;
import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.report.BenchReport;
import io.coord.bench.scenario.BenchOptions;
import io.coord.bench.scenario.BenchSuite;
import io.coord.bench.scenario.ScenarioContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.zookeeper.Version;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/bench}. It exits with 1 if a scenario failed; a missed goal is only reported. */
@Command(
        name = "bin/bench",
        description = "Measures coord beside Apache ZooKeeper, and prints Markdown tables.",
        showDefaultValues = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110)
public final class Bench implements Callable<Integer> {
    private final Path projectRoot = Path.of(System.getProperty("bench.root", "."));

    @Parameters(paramLabel = "NAME", description = "Suites or scenarios to run. Default: all.")
    private List<String> names = new ArrayList<>();

    @SuppressWarnings("UnusedVariable") // Read by picocli.
    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    private boolean helpRequested;

    @Option(names = "--list", description = "List the suites and their scenarios.")
    private boolean listRequested;

    @Option(
            names = "--servers",
            split = ",",
            paramLabel = "SERVER",
            description = "Any of coord, tuned and default. Default: all three, but only coord for growth.")
    private List<ServerVariant> servers = new ArrayList<>();

    @Mixin
    private BenchOptions options = new BenchOptions();

    @Option(names = "--coord-jvm", paramLabel = "FLAG", description = "An extra JVM flag for coord. Repeatable.")
    private List<String> coordJvmFlags = new ArrayList<>();

    @Option(names = "--coord-config", paramLabel = "LINE", description = "An extra zoo.cfg line for coord. Repeatable.")
    private List<String> coordConfig = new ArrayList<>();

    @Option(names = "--coord-jar", paramLabel = "FILE", description = "The coord jar to measure.")
    private Path coordJar = projectRoot.resolve("coord-server/target/coord.jar");

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "Parent of the per-run directories, which hold results, logs and temporary server data.")
    private Path outputDirectory = projectRoot.resolve("coord-bench/target/runs");

    private final List<String> arguments;

    private Bench(String[] arguments) {
        this.arguments = List.of(arguments);
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench(arguments))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (listRequested) {
            BenchSuite.createAll().forEach(Bench::printSuite);
            return 0;
        }
        List<List<SelectedScenario>> groups;
        try {
            options.validate();
            groups = ScenarioSelector.selectGroups(BenchSuite.createAll(), names);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            return CommandLine.ExitCode.USAGE;
        }
        String runName = "%1$tY%1$tm%1$td-%1$tH%1$tM%1$tS-%2$d"
                .formatted(System.currentTimeMillis(), ProcessHandle.current().pid());
        Path runDirectory =
                Files.createDirectories(outputDirectory.toAbsolutePath().resolve(runName));
        Path tempDirectory = Files.createDirectory(runDirectory.resolve("data"));
        BenchReport report = new BenchReport(formatPreamble());
        ResultWriter resultWriter = new ResultWriter(report, runDirectory);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(tempDirectory, resultWriter)));

        ScenarioContext.RunContext runContext = new ScenarioContext.RunContext(
                options, tempDirectory, Files.createDirectory(runDirectory.resolve("logs")), new HashMap<>());
        boolean succeeded = true;
        for (List<SelectedScenario> group : groups) {
            succeeded &= runGroup(group, runContext, resultWriter);
        }
        System.out.print("\n" + report.renderMarkdown());
        System.err.println("\nResults and logs: " + runDirectory);
        return succeeded ? 0 : 1;
    }

    private boolean runGroup(
            List<SelectedScenario> group, ScenarioContext.RunContext runContext, ResultWriter resultWriter)
            throws IOException {
        boolean succeeded = true;
        for (ServerVariant server : selectServers(group.getFirst().suite())) {
            try (ScenarioContext context = new ScenarioContext(runContext, createLauncher(server))) {
                for (SelectedScenario selected : group) {
                    succeeded &= context.runScenario(
                            selected.scenario(),
                            row -> resultWriter.addRow(selected.suite().title(), server, row));
                }
            }
        }
        return succeeded;
    }

    private Set<ServerVariant> selectServers(BenchSuite suite) {
        if (!servers.isEmpty()) {
            return EnumSet.copyOf(servers);
        }
        return suite.runMode() == BenchSuite.RunMode.COORD_ONLY
                ? EnumSet.of(ServerVariant.COORD)
                : EnumSet.allOf(ServerVariant.class);
    }

    private ServerLauncher createLauncher(ServerVariant server) {
        return switch (server) {
            case TUNED -> ServerLauncher.tunedZooKeeper();
            case DEFAULT -> ServerLauncher.defaultZooKeeper();
            case COORD -> ServerLauncher.coord(coordJar, coordJvmFlags, coordConfig);
        };
    }

    private String formatPreamble() {
        return "`%s` on %d cores (%s), Java %s, ZooKeeper %s."
                .formatted(
                        ("bin/bench " + String.join(" ", arguments)).strip(),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        Version.getVersion());
    }

    private static void printSuite(BenchSuite suite) {
        System.out.println(suite.name() + ": " + suite.title());
        suite.scenarios().forEach(scenario -> System.out.printf("  %-22s %s%n", scenario.name(), scenario.title()));
    }

    /**
     * Kills the child processes and deletes their data. After Ctrl-C they are still running, and the data can be
     * gigabytes.
     */
    private static void cleanUp(Path tempDirectory, ResultWriter resultWriter) {
        resultWriter.stopRecording();
        try {
            // The main thread is still running. Moving the directory prevents it from starting more servers.
            Path movedDirectory = Files.move(tempDirectory, tempDirectory.resolveSibling("deleted"));
            ProcessHandle.current().children().forEach(child -> {
                child.destroyForcibly();
                child.onExit().join();
            });
            new DirectoryTree(movedDirectory).delete();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
