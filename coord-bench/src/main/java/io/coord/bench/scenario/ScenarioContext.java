package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchEnsemble;
import io.coord.bench.cluster.SelfSignedCertificate;
import io.coord.bench.cluster.ServerLauncher;
import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.cluster.Topology;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/** Runs scenarios against one server variant. It owns at most one ensemble, and stops it when closed. */
public final class ScenarioContext implements AutoCloseable {
    /**
     * State shared by all scenario contexts of a run.
     *
     * @param sustainedRates the throughput of the first server that ran each workload, keyed by workload name
     */
    public record RunContext(
            BenchOptions options, Path tempDirectory, Path logDirectory, Map<String, Double> sustainedRates) {}

    private static final int SETUP_SESSION_COUNT = 24;
    private static final int SETUP_MAX_IN_FLIGHT = 64;

    private final RunContext runContext;
    private final ServerLauncher launcher;
    private final Set<String> createdPatterns = new HashSet<>();
    private @Nullable BenchEnsemble ensemble;
    private @Nullable SSLContext clientSslContext;
    private boolean warmedUp;
    private String scenarioName = "";
    private Consumer<ResultRow> rowConsumer = _ -> {};

    public ScenarioContext(RunContext runContext, ServerLauncher launcher) {
        this.runContext = runContext;
        this.launcher = launcher;
    }

    /**
     * Runs {@code scenario} and returns whether it succeeded. On failure, reports a failed row and stops the ensemble.
     */
    public boolean runScenario(BenchScenario scenario, Consumer<ResultRow> rowConsumer) throws IOException {
        this.scenarioName = scenario.name();
        this.rowConsumer = rowConsumer;
        try {
            scenario.body().run(this);
            if (ensemble != null) {
                ensemble.requireAllRunning();
            }
            return true;
        } catch (Exception e) {
            rowConsumer.accept(ResultRow.failed(scenario.name(), e));
            close();
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        createdPatterns.clear();
        warmedUp = false;
        clientSslContext = null;
        if (ensemble != null) {
            ensemble.close();
            ensemble = null;
        }
    }

    BenchOptions getOptions() {
        return runContext.options();
    }

    Map<String, Double> getSustainedRates() {
        return runContext.sustainedRates();
    }

    ServerLauncher getLauncher() {
        return launcher;
    }

    ServerVariant getServer() {
        return launcher.server();
    }

    /** Creates a directory that is deleted when the run ends. */
    Path createTempDirectory() throws IOException {
        return Files.createTempDirectory(runContext.tempDirectory(), scenarioName);
    }

    void reportRow(ResultRow row) {
        rowConsumer.accept(row);
    }

    /**
     * Returns the JIT timeout of the next warm-up. It is shorter after an ensemble's first load, which compiles most
     * code.
     */
    Duration nextJitWait() {
        Duration jitWait = getOptions().getJitWait().dividedBy(warmedUp ? 5 : 1);
        warmedUp = true;
        return jitWait;
    }

    Topology getDefaultTopology() {
        return Topology.of(getOptions().getMemberCount());
    }

    /** Returns the running ensemble, or starts one with the default topology. */
    BenchEnsemble getOrStartEnsemble() throws IOException {
        return ensemble != null ? ensemble : startEnsemble(getDefaultTopology());
    }

    /** Starts an ensemble, after stopping the running one, if any. */
    BenchEnsemble startEnsemble(Topology topology) throws IOException {
        return startEnsemble(launcher, topology);
    }

    /** Starts an ensemble with {@code serverLauncher} instead of this context's launcher. */
    BenchEnsemble startEnsemble(ServerLauncher serverLauncher, Topology topology) throws IOException {
        close();
        Path logPrefix = runContext.logDirectory().resolve(scenarioName + "-" + getServer());
        ensemble = BenchEnsemble.start(serverLauncher, topology, runContext.tempDirectory(), logPrefix);
        return ensemble;
    }

    /** Replaces the running ensemble with one that uses TLS between members and for {@link #openSessions}. */
    void startEnsembleWithTls() throws IOException, InterruptedException, GeneralSecurityException {
        SelfSignedCertificate certificate = SelfSignedCertificate.create(runContext.tempDirectory());
        startEnsemble(getDefaultTopology().withConfig(certificate.getConfigLines()));
        clientSslContext = certificate.createClientContext();
    }

    /** Opens sessions, round-robin over the running members. */
    LoadGenerator openSessions(int sessionCount) throws IOException {
        return openSessions(sessionCount, LoadGenerator.DEFAULT_SESSION_TIMEOUT);
    }

    LoadGenerator openSessions(int sessionCount, Duration sessionTimeout) throws IOException {
        return LoadGenerator.open(
                getOrStartEnsemble().getClientAddresses(), sessionCount, sessionTimeout, clientSslContext);
    }

    /**
     * Creates {@code keys} and their ancestors with {@code --data-size} bytes each, unless this ensemble already has
     * them.
     */
    KeySpace createNodes(KeySpace keys) throws IOException {
        try (LoadGenerator generator = openSessions(SETUP_SESSION_COUNT)) {
            for (KeySpace level : keys.getLevels()) {
                if (createdPatterns.add(level.getPattern())) {
                    RequestTemplate create =
                            RequestTemplate.create(level, getOptions().getDataBytes(), CreateMode.PERSISTENT);
                    generator.sendRequests(create.toSequentialSource(), SETUP_MAX_IN_FLIGHT, level.getKeyCount());
                }
            }
        }
        return keys;
    }

    /**
     * Returns Kafka-style partition state paths that total about {@code nodeCount} with their ancestors, times the
     * scale.
     */
    KeySpace createPartitionKeys(int nodeCount) {
        // Each state node has its own parent, and every 100 state nodes share two more ancestors.
        return KeySpace.of(
                "/topics/topic-#####/partitions/##/state", getOptions().applyScale((int) (nodeCount / 2.02)));
    }
}
