package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.coord.server.internal.admin.AdminQueryService;
import io.coord.server.internal.admin.FourLetterCommands;
import io.coord.server.internal.admin.MetricsReport;
import io.coord.server.internal.admin.ServerStatusReport;
import io.coord.server.internal.admin.http.AdminServer;
import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.transport.NettyTransport;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's monitoring interfaces: four-letter commands, the admin and metrics ports, and in-process metrics. */
final class AdminServices implements AdminQueryService.ServerView {
    private static final Logger LOG = LoggerFactory.getLogger(ServerRuntime.class);

    private static final int DEFAULT_ADMIN_PORT = 8080;
    private static final int PROMETHEUS_PROVIDER_PORT = 7000;
    private static final Duration METRICS_TIMEOUT = Duration.ofSeconds(5);

    private final ServerConfig config;
    private final NettyTransport transport;
    private final ServerThreads threads;
    private final MemberEventLoop memberLoop;
    private final PortManager portManager;
    private final AdminQueryService queryService;
    private volatile @Nullable URI adminAddress;
    private long storageFailureCount;
    private @Nullable String storageFailureReason;

    AdminServices(
            ServerConfig config,
            NettyTransport transport,
            ServerThreads threads,
            MemberEventLoop memberLoop,
            PortManager portManager) {
        this.config = config;
        this.transport = transport;
        this.threads = threads;
        this.memberLoop = memberLoop;
        this.portManager = portManager;
        queryService = new AdminQueryService(config, this, threads.getEventLoop(), threads.getReportExecutor());
        memberLoop.setFourLetterCommands(new FourLetterCommands(queryService));
    }

    /** Binds the configured HTTP ports. They close when the server's threads stop. */
    void bindHttpPorts() {
        boolean adminEnabled = config.get(Settings.ADMIN_ENABLE_SERVER);
        Optional<InetSocketAddress> metricsAddress = getMetricsAddress();
        if (!adminEnabled && metricsAddress.isEmpty()) {
            return;
        }
        AdminServer server = new AdminServer(
                queryService, transport, threads.newAdminEventLoopGroup(transport), threads.getLookupExecutor());
        metricsAddress.ifPresent(address -> BoundPort.bind("metrics scrapers", address, server::bindMetricsPort));
        if (adminEnabled) {
            bindAdminPort(server);
        }
    }

    Optional<URI> getAdminAddress() {
        return Optional.ofNullable(adminAddress);
    }

    Map<String, Number> getMetrics() {
        ServerStatusReport statusReport = threads.getEventLoop().isShuttingDown()
                ? null
                : ServerThreads.awaitResult(queryService.queryStatus(), METRICS_TIMEOUT);
        return statusReport == null ? Map.of() : new MetricsReport(statusReport).getNumericMetrics();
    }

    /** Counts a storage failure. Call it on the event loop. */
    void recordStorageFailure(Throwable failure) {
        storageFailureCount++;
        // Without the path, because anyone who can reach a port may ask.
        storageFailureReason = failure.getCause() instanceof FileSystemException cause && cause.getReason() != null
                ? "its storage failed: " + cause.getReason()
                : "its storage failed";
    }

    @Override
    public @Nullable String getOutageReason() {
        String reason = memberLoop.getOutageReason();
        return reason == null && memberLoop.getMember() == null ? storageFailureReason : reason;
    }

    @Override
    public @Nullable MemberServer getMember() {
        return memberLoop.getMember();
    }

    @Override
    public ClientConnectionManager getClientConnectionManager() {
        return memberLoop.getConnectionManager();
    }

    @Override
    public long getMonotonicMillis() {
        return memberLoop.getMonotonicMillis();
    }

    @Override
    public long getStorageFailureCount() {
        return storageFailureCount;
    }

    @Override
    public int getClientPort(boolean secure) {
        return portManager.getClientPort(secure);
    }

    private void bindAdminPort(AdminServer server) {
        Optional<Integer> port = config.get(Settings.ADMIN_SERVER_PORT);
        InetSocketAddress address = InetSocketAddress.createUnresolved(
                config.get(Settings.ADMIN_SERVER_ADDRESS), port.orElse(DEFAULT_ADMIN_PORT));
        try {
            BoundPort boundPort = BoundPort.bind("admin requests", address, server::bindAdminPort);
            adminAddress = URI.create("http://" + boundPort.connectString() + "/");
        } catch (CoordException e) {
            if (port.isPresent()) {
                throw e;
            }
            LOG.warn(
                    "Member {} {}. It runs without an admin server; set admin.serverPort",
                    config.getId(),
                    e.getMessage());
        }
    }

    /**
     * Returns the metrics address, if any. With ZooKeeper's Prometheus provider configured, scrapers expect all
     * interfaces.
     */
    private Optional<InetSocketAddress> getMetricsAddress() {
        boolean prometheusProviderConfigured = config.get(Settings.PROMETHEUS_PROVIDER);
        String host = config.get(Settings.METRICS_HTTP_HOST)
                .orElse(prometheusProviderConfigured ? HostPortParser.ALL_INTERFACES : HostPortParser.LOOPBACK);
        return config.get(Settings.METRICS_HTTP_PORT)
                .or(() -> prometheusProviderConfigured ? Optional.of(PROMETHEUS_PROVIDER_PORT) : Optional.empty())
                .map(port -> InetSocketAddress.createUnresolved(host, port));
    }
}
