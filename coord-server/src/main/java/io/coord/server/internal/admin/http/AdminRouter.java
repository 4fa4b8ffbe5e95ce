package io.coord.server.internal.admin.http;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_IMPLEMENTED;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.coord.server.internal.admin.AdminCommands;
import io.coord.server.internal.admin.AdminPrincipal;
import io.coord.server.internal.admin.AdminQueryService;
import io.coord.server.internal.admin.ConsoleApi;
import io.coord.server.internal.admin.JsonObject;
import io.coord.server.internal.admin.MetricsReport;
import io.coord.server.internal.backup.Backup;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.log.Zxid;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Maps the admin server's URI paths to their handlers. */
final class AdminRouter {
    private static final Map<String, String> ASSET_CONTENT_TYPES = Map.of(
            "/index.html", "text/html; charset=utf-8",
            "/console.css", "text/css; charset=utf-8",
            "/console.js", "text/javascript; charset=utf-8");

    private final AdminQueryService queryService;
    private final ServerConfig config;
    private final AdminAccessControl accessControl;
    private final AdminCommands commands;
    private final ConsoleApi consoleApi;
    private final String commandPath;

    AdminRouter(AdminQueryService queryService, AdminAccessControl accessControl) {
        this.queryService = queryService;
        this.accessControl = accessControl;
        config = queryService.getConfig();
        commands = new AdminCommands(queryService);
        consoleApi = new ConsoleApi(queryService);
        commandPath = config.get(Settings.ADMIN_COMMAND_URL);
    }

    /** Routes a request to the admin port. */
    CompletableFuture<AdminResponse> routeAdminRequest(HttpRequest request, InetAddress remoteAddress)
            throws HttpStatusException {
        QueryStringDecoder uri = new QueryStringDecoder(request.uri());
        String path = uri.path();
        accessControl.requireAllowedHost(request);
        AdminAccessControl.requireSameOrigin(request, path.equals("/"));
        if (path.equals("/") || ASSET_CONTENT_TYPES.containsKey(path)) {
            return completedFuture(loadAsset(path.equals("/") ? "/index.html" : path));
        } else if (path.equals(commandPath) || path.equals(commandPath + "/")) {
            return completedFuture(renderCommandIndex());
        } else if (path.startsWith(commandPath + "/")) {
            return executeCommand(path.substring(commandPath.length() + 1), request, remoteAddress);
        } else if (path.startsWith("/api/")) {
            return routeConsoleApi(uri, request, remoteAddress).thenApply(AdminResponse::ofJson);
        }
        return routeMonitoringPath(path);
    }

    /** Routes a request to the metrics port. That port exposes no node data, so it accepts any Host header. */
    CompletableFuture<AdminResponse> routeMetricsRequest(HttpRequest request) throws HttpStatusException {
        AdminAccessControl.requireSameOrigin(request, false);
        return routeMonitoringPath(new QueryStringDecoder(request.uri()).path());
    }

    private CompletableFuture<AdminResponse> routeMonitoringPath(String path) throws HttpStatusException {
        return switch (path) {
            case "/metrics" ->
                queryService
                        .queryStatus()
                        .thenApply(report -> AdminResponse.ofText(
                                OK, "text/plain; version=0.0.4", new MetricsReport(report).toPrometheusText()));
            case "/health/live" ->
                queryService.checkLiveness().thenApply(_ -> AdminResponse.ofJson(JsonObject.of("live", true)));
            case "/health/ready" ->
                queryService.queryStatus().thenApply(report -> {
                    boolean ready = report.status().ready();
                    JsonObject body = JsonObject.of("ready", ready).add("mode", report.mode());
                    return AdminResponse.ofJson(
                            ready ? OK : SERVICE_UNAVAILABLE,
                            report.outageReason() == null ? body : body.add("cause", report.outageReason()));
                });
            default -> throw new HttpStatusException(NOT_FOUND, "No resource exists at this path");
        };
    }

    private CompletableFuture<AdminResponse> executeCommand(String name, HttpRequest request, InetAddress remoteAddress)
            throws HttpStatusException {
        if (name.equals("snapshot") || name.equals("snap")) {
            accessControl.requireAdmin(request);
            return streamBackup();
        } else if (name.equals("restore") || name.equals("rest")) {
            accessControl.requireAdmin(request);
            throw new HttpStatusException(
                    NOT_IMPLEMENTED, "A running member cannot be restored; stop it and run coord restore");
        }
        Optional<AdminCommands.Command> matchingCommand = commands.findCommand(name);
        if (matchingCommand.isEmpty()) {
            return completedFuture(
                    AdminResponse.ofJson(JsonObject.of("command", null).add("error", "Unknown command: " + name)));
        }
        AdminCommands.Command command = matchingCommand.get();
        if (command.accessLevel() == AdminCommands.AccessLevel.MUTATE) {
            accessControl.requireAdmin(request);
        }
        AdminPrincipal principal = command.accessLevel() == AdminCommands.AccessLevel.READ_PATHS
                ? accessControl.authenticate(request, remoteAddress)
                : AdminPrincipal.of(List.of());
        return command.execute(principal).thenApply(AdminResponse::ofJson);
    }

    private CompletableFuture<AdminResponse> streamBackup() throws HttpStatusException {
        if (!config.get(Settings.ADMIN_SNAPSHOT_ENABLED)) {
            throw new HttpStatusException(SERVICE_UNAVAILABLE, "admin.snapshot.enabled is false");
        }
        return queryService
                .queryCurrentZxid()
                .thenApply(zxid -> new AdminResponse.Streamed(
                        Map.of("last_zxid", Zxid.toString(zxid)), out -> Backup.streamBackup(config, zxid, out)));
    }

    private CompletableFuture<JsonObject> routeConsoleApi(
            QueryStringDecoder uri, HttpRequest request, InetAddress remoteAddress) throws HttpStatusException {
        if (uri.path().equals("/api/overview")) {
            return consoleApi.getOverview();
        }
        AdminPrincipal principal = accessControl.authenticate(request, remoteAddress);
        return switch (uri.path()) {
            case "/api/node" ->
                consoleApi.getNode(principal, getParameter(uri, "path", "/"), getNonNegativeParameter(uri, "cursor"));
            case "/api/sessions" -> consoleApi.listSessions(getNonNegativeParameter(uri, "skip"));
            case "/api/session" ->
                consoleApi.getSession(
                        principal,
                        Long.parseUnsignedLong(getParameter(uri, "id", "0").replaceFirst("^0x", ""), 16));
            case "/api/rankings" -> consoleApi.getRankings(principal);
            default -> throw new HttpStatusException(NOT_FOUND, "No resource exists at this path");
        };
    }

    private AdminResponse renderCommandIndex() {
        String links = commands.getCommands().stream()
                .map(command -> command.names().getFirst())
                .sorted()
                .map(name -> "<a href=\"" + commandPath + "/" + name + "\">" + name + "</a><br/>\n")
                .collect(Collectors.joining());
        return AdminResponse.ofText(OK, "text/html", links);
    }

    private static AdminResponse loadAsset(String path) {
        try (InputStream in = requireNonNull(AdminRouter.class.getResourceAsStream("console" + path))) {
            return new AdminResponse.Buffered(OK, requireNonNull(ASSET_CONTENT_TYPES.get(path)), in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String getParameter(QueryStringDecoder uri, String name, String defaultValue) {
        return uri.parameters().getOrDefault(name, List.of(defaultValue)).getFirst();
    }

    private static int getNonNegativeParameter(QueryStringDecoder uri, String name) throws HttpStatusException {
        int value = Integer.parseInt(getParameter(uri, name, "0"));
        if (value < 0) {
            throw new HttpStatusException(BAD_REQUEST, name + " must not be negative, but is " + value);
        }
        return value;
    }
}
