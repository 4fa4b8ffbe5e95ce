package io.coord.bench.scenario;

import java.util.List;

/** Scenarios that share a name on the command line and a table in the report. */
public record BenchSuite(String name, String title, RunMode runMode, List<BenchScenario> scenarios) {
    /** How the scenarios of a suite are run. */
    public enum RunMode {
        /** On one ensemble per server, which stays warm across scenarios. */
        SHARED,
        /** Each scenario on a new ensemble. */
        ISOLATED,
        /** Like {@link #ISOLATED}, but on ZooKeeper only if {@code --servers} names it. */
        COORD_ONLY
    }

    public static List<BenchSuite> createAll() {
        return List.of(
                new BenchSuite("workloads", "Workloads", RunMode.SHARED, WorkloadScenarios.createScenarios()),
                new BenchSuite(
                        "latency",
                        "Latency at a fixed offered rate",
                        RunMode.SHARED,
                        FixedRateScenarios.createScenarios()),
                new BenchSuite(
                        "clients", "Through the stock clients", RunMode.SHARED, StockClientScenarios.createScenarios()),
                new BenchSuite(
                        "recovery",
                        "Memory, restart and fail-over",
                        RunMode.ISOLATED,
                        RecoveryScenarios.createScenarios()),
                new BenchSuite(
                        "background", "Snapshots and idling", RunMode.ISOLATED, BackgroundScenarios.createScenarios()),
                new BenchSuite(
                        "topology",
                        "More members and longer links",
                        RunMode.ISOLATED,
                        WorkloadScenarios.createTopologyScenarios()),
                new BenchSuite(
                        "testing",
                        "An ensemble inside a test",
                        RunMode.ISOLATED,
                        List.of(TestKitScenario.createScenario())),
                new BenchSuite(
                        "embedding",
                        "Inside the service",
                        RunMode.COORD_ONLY,
                        List.of(InProcessScenario.createScenario())),
                new BenchSuite(
                        "migration", "Moving in and out", RunMode.COORD_ONLY, MigrationScenarios.createScenarios()),
                new BenchSuite("tls", "With TLS", RunMode.ISOLATED, WorkloadScenarios.createTlsScenarios()),
                new BenchSuite(
                        "kafka", "A large Kafka cluster", RunMode.ISOLATED, List.of(KafkaScenario.createScenario())),
                new BenchSuite(
                        "adverse", "On bad infrastructure", RunMode.ISOLATED, AdverseScenarios.createScenarios()),
                new BenchSuite("growth", "Growth", RunMode.COORD_ONLY, GrowthScenarios.createScenarios()));
    }
}
