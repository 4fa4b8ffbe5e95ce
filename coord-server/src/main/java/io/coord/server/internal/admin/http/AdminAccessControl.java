package io.coord.server.internal.admin.http;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.Identity;
import io.coord.server.internal.admin.AdminPrincipal;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.internal.security.ClientEndpoint;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Authenticates and authorizes admin requests. It trusts the socket's remote address and ignores forwarding headers.
 */
final class AdminAccessControl {
    private final Set<String> allowedHosts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Optional<String> adminToken;
    private final Authenticator authenticator;
    private final boolean anonymousAccessAllowed;

    AdminAccessControl(ServerConfig config) {
        authenticator = new Authenticator(config);
        adminToken = config.get(Settings.ADMIN_TOKEN);
        anonymousAccessAllowed = config.getClientAddress().isPresent()
                && config.getSecurity().getRequiredSchemes().isEmpty();
        allowedHosts.add("localhost");
        allowedHosts.add(config.get(Settings.ADMIN_SERVER_ADDRESS));
        allowedHosts.addAll(config.get(Settings.ADMIN_ALLOWED_HOSTS));
        config.getMembers().getAddresses().stream().map(MemberAddress::peerHost).forEach(allowedHosts::add);
    }

    /** Checks the Host header to prevent DNS rebinding, by which another site could become this server's origin. */
    void requireAllowedHost(HttpRequest request) throws HttpStatusException {
        String host = request.headers().get(HttpHeaderNames.HOST, "").replaceFirst(":\\d*$", "");
        if (!NetUtil.isValidIpV4Address(host) && !NetUtil.isValidIpV6Address(host) && !allowedHosts.contains(host)) {
            throw new HttpStatusException(
                    FORBIDDEN, "The Host header is not an allowed host; add it to coord.admin.allowedHosts");
        }
    }

    /** Rejects cross-origin scripts and forms. A link from another site may still open the console page. */
    static void requireSameOrigin(HttpRequest request, boolean isConsolePage) throws HttpStatusException {
        String origin = request.headers().get(HttpHeaderNames.ORIGIN);
        String host = request.headers().get(HttpHeaderNames.HOST, "");
        String fetchSite = request.headers().get("Sec-Fetch-Site", "none");
        boolean crossOrigin =
                origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host);
        if (crossOrigin || !(isConsolePage || fetchSite.equals("none") || fetchSite.equals("same-origin"))) {
            throw new HttpStatusException(FORBIDDEN, "Cross-origin requests are not allowed");
        }
    }

    /**
     * Returns the caller with the identities that a client would have: its IP address, and digest credentials if
     * present.
     */
    AdminPrincipal authenticate(HttpRequest request, InetAddress remoteAddress) throws HttpStatusException {
        if (isAdmin(request)) {
            return AdminPrincipal.ofSuperUser();
        }
        if (!anonymousAccessAllowed) {
            throw new HttpStatusException(
                    UNAUTHORIZED, "The admin token is required because this server does not accept anonymous clients");
        }
        List<Identity> identities =
                new ArrayList<>(authenticator.getConnectionIdentities(new ClientEndpoint(remoteAddress, null)));
        getCredential(request, "digest")
                .ifPresent(credentials -> identities.addAll(authenticator.getDigestIdentities(credentials)));
        return AdminPrincipal.of(identities);
    }

    /** Requires the admin token and POST. Guards every command that modifies the server or exports all of its data. */
    void requireAdmin(HttpRequest request) throws HttpStatusException {
        if (adminToken.isEmpty()) {
            throw new HttpStatusException(
                    FORBIDDEN, "This command requires the admin token, but coord.admin.token is not set");
        } else if (!isAdmin(request)) {
            throw new HttpStatusException(UNAUTHORIZED, "This command requires the header Authorization: Bearer TOKEN");
        } else if (!request.method().equals(HttpMethod.POST)) {
            throw new HttpStatusException(METHOD_NOT_ALLOWED, "This command requires the POST method");
        }
    }

    private boolean isAdmin(HttpRequest request) throws HttpStatusException {
        Optional<byte[]> bearerToken = getCredential(request, "bearer");
        if (bearerToken.isPresent()
                && adminToken
                        .filter(secret -> MessageDigest.isEqual(bearerToken.get(), secret.getBytes(UTF_8)))
                        .isEmpty()) {
            throw new HttpStatusException(UNAUTHORIZED, "Invalid admin token");
        }
        return bearerToken.isPresent();
    }

    /**
     * Returns the raw bytes of the Authorization credential for {@code scheme}. Netty decodes header bytes as Latin-1.
     */
    private static Optional<byte[]> getCredential(HttpRequest request, String scheme) {
        String header = request.headers().get(HttpHeaderNames.AUTHORIZATION, "");
        return header.toLowerCase(Locale.ROOT).startsWith(scheme + " ")
                ? Optional.of(header.substring(scheme.length()).strip().getBytes(ISO_8859_1))
                : Optional.empty();
    }
}
