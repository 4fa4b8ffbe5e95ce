package io.coord.cli;

import io.coord.server.internal.admin.JsonObject;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.text.TextEscaper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.jr.ob.JSON;

/** {@code coord status}: prints a table of the members and a health report. */
@Command(
        name = "status",
        description = "Check the health of a coord or Apache ZooKeeper ensemble.",
        footer = {"", "Exit code: 0 healthy, 1 degraded, 2 usage error, 3 down."})
final class StatusCommand implements Callable<Integer> {
    /** The time between the two samples that show whether the number of outstanding requests is rising. */
    private static final int SAMPLE_INTERVAL_MILLIS = 1000;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "HOSTS",
            description = "Every member's client address, as a connect string.")
    private List<String> hosts = List.of();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(
            names = "--timeout",
            paramLabel = "MS",
            description = "The connect and read timeout per member (default: 3000).")
    private int timeoutMillis = 3000;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, InetSocketAddress> members = parseHosts();
        List<MemberStatusSample> previousSamples = sampleMembers(members);
        Thread.sleep(SAMPLE_INTERVAL_MILLIS);
        List<MemberStatusSample> currentSamples = sampleMembers(members);
        HealthReport report = HealthReport.of(previousSamples, currentSamples);
        System.out.println(json ? formatJson(currentSamples, report) : formatTable(currentSamples, report));
        return switch (report.getHealth()) {
            case HEALTHY -> 0;
            case DEGRADED -> 1;
            case DOWN -> 3;
        };
    }

    private Map<String, InetSocketAddress> parseHosts() {
        Map<String, InetSocketAddress> members = new LinkedHashMap<>();
        for (String connectString : hosts) {
            for (String host : connectString.replaceFirst("/.*", "").split(",", -1)) {
                try {
                    if (!host.isBlank()) {
                        members.put(
                                TextEscaper.escapeNonPrintable(host.strip()),
                                HostPortParser.parseRemoteAddress(host, ConfigSources.DEFAULT_CLIENT_PORT));
                    }
                } catch (IllegalArgumentException e) {
                    throw new ParameterException(
                            spec.commandLine(), TextEscaper.escapeNonPrintable(host) + " " + e.getMessage(), e);
                }
            }
        }
        if (members.isEmpty() || timeoutMillis < 1) {
            throw new ParameterException(
                    spec.commandLine(),
                    "HOSTS must contain at least one host, and --timeout (" + timeoutMillis
                            + ") must be greater than 0");
        }
        return members;
    }

    /** Samples all members concurrently, so that an unresponsive member neither delays nor skews the other samples. */
    private List<MemberStatusSample> sampleMembers(Map<String, InetSocketAddress> members) {
        List<CompletableFuture<MemberStatusSample>> futures = members.entrySet().stream()
                .map(member -> CompletableFuture.supplyAsync(
                        () -> MemberStatusSample.sampleMember(member.getKey(), member.getValue(), timeoutMillis),
                        task -> new Thread(task).start()))
                .toList();
        return futures.stream().map(CompletableFuture::join).toList();
    }

    private static String formatTable(List<MemberStatusSample> samples, HealthReport report) {
        int hostWidth = samples.stream()
                .mapToInt(sample -> sample.host().length())
                .max()
                .orElse(0);
        String rowFormat = "%-" + Math.max(4, hostWidth) + "s  %-17s  %-18s  %11s  %10s  %11s  %9s";
        StringBuilder text = new StringBuilder(
                rowFormat.formatted("HOST", "MODE", "ZXID", "OUTSTANDING", "LATENCY", "CONNECTIONS", "NODES") + "\n");
        for (MemberStatusSample sample : samples) {
            String latency = String.format(Locale.ROOT, "%.1f ms", sample.averageLatencyMillis());
            text.append(
                    sample.serving()
                            ? rowFormat.formatted(
                                    sample.host(),
                                    sample.mode(),
                                    sample.zxid(),
                                    sample.outstandingRequests(),
                                    latency,
                                    sample.connectionCount(),
                                    sample.nodeCount())
                            : rowFormat.formatted(sample.host(), sample.mode(), "-", "-", "-", "-", "-"));
            text.append(sample.outageCause().isEmpty() ? "\n" : "\n  " + sample.outageCause() + "\n");
        }
        text.append('\n');
        for (HealthReport.HealthCheck check : report.checks()) {
            String statusLabel = check.health() == HealthReport.Health.HEALTHY ? "ok" : "BAD";
            text.append("%-3s  %-11s  %s\n".formatted(statusLabel, check.name(), check.finding()));
        }
        return text + "\nVerdict: " + formatHealth(report.getHealth());
    }

    private static String formatJson(List<MemberStatusSample> samples, HealthReport report) throws IOException {
        List<JsonObject> checks = report.checks().stream()
                .map(check -> JsonObject.of("name", check.name())
                        .add("health", formatHealth(check.health()))
                        .add("finding", check.finding()))
                .toList();
        List<JsonObject> members =
                samples.stream().map(StatusCommand::renderMember).toList();
        return JSON.builder()
                .enable(JSON.Feature.PRETTY_PRINT_OUTPUT)
                .build()
                .asString(JsonObject.of("verdict", formatHealth(report.getHealth()))
                        .add("checks", checks)
                        .add("members", members));
    }

    private static JsonObject renderMember(MemberStatusSample sample) {
        JsonObject memberJson = JsonObject.of("host", sample.host())
                .add("serving", sample.serving())
                .add("mode", sample.mode());
        sample.stateSize()
                .ifPresent(size ->
                        memberJson.add("state_bytes", size.sizeBytes()).add("state_limit_bytes", size.limitBytes()));
        if (!sample.outageCause().isEmpty()) {
            memberJson.add("cause", sample.outageCause());
        }
        return sample.serving()
                ? memberJson
                        .add("zxid", sample.zxid())
                        .add("outstanding", sample.outstandingRequests())
                        .add("avg_latency", sample.averageLatencyMillis())
                        .add("connections", sample.connectionCount())
                        .add("nodes", sample.nodeCount())
                : memberJson;
    }

    private static String formatHealth(HealthReport.Health health) {
        return health.name().toLowerCase(Locale.ROOT);
    }
}
