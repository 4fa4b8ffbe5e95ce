package io.coord.server.internal.config;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Parses and formats host names, IP addresses and ports. Never performs a DNS lookup. */
public final class HostPortParser {
    /** The IPv4 loopback address. */
    public static final String LOOPBACK = "127.0.0.1";

    /** The highest TCP port. */
    public static final int MAX_PORT = 65_535;

    /** The IPv4 wildcard address. */
    public static final String ALL_INTERFACES = "0.0.0.0";

    private HostPortParser() {}

    /** A port to listen on, and the host if one was specified. */
    record ListenAddress(Optional<String> host, int port) {}

    /** Returns {@code host:port}, with an IPv6 address in brackets. */
    public static String formatHostPort(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Returns whether {@code host}, without brackets, is a wildcard address. */
    public static boolean isWildcard(String host) {
        return host.equals(ALL_INTERFACES)
                || (host.contains(":") && host.chars().allMatch(c -> c == '0' || c == ':'));
    }

    /** Returns whether {@code host}, without brackets, is {@code localhost} or a loopback IP address. */
    static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host.split("%", 2)[0]);
        return address == null ? host.equalsIgnoreCase("localhost") : address.isLoopbackAddress();
    }

    /**
     * Parses {@code host[:port]} into an unresolved address.
     *
     * @throws IllegalArgumentException with a message that states the expected format
     */
    public static InetSocketAddress parseRemoteAddress(String text, int defaultPort) {
        List<String> fields = splitFields(text);
        if (fields.size() > 2) {
            throw new IllegalArgumentException("must be host:port, with an IPv6 address in brackets");
        }
        int port = fields.size() == 1 ? defaultPort : parsePort(fields.get(1), 1);
        return InetSocketAddress.createUnresolved(parseHost(fields.getFirst()), port);
    }

    /** Returns the host without brackets. */
    static String parseHost(String text) {
        String host = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        if (!(host.contains(":") ? isIpV6(host) : host.matches("[\\w.-]+"))) {
            throw new IllegalArgumentException("must have a host name or an IP address as its host");
        }
        return host;
    }

    static int parsePort(String text) {
        return parsePort(text, 0);
    }

    static int parsePort(String text, int minPort) {
        try {
            return (int) ValueParsers.parseLong(text, minPort, MAX_PORT);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "must have a number from " + minPort + " to " + MAX_PORT + " as port", e);
        }
    }

    static ListenAddress parseListenAddress(String text) {
        List<String> fields = splitFields(text);
        return switch (fields.size()) {
            case 1 -> new ListenAddress(Optional.empty(), parsePort(fields.getFirst()));
            case 2 -> new ListenAddress(Optional.of(parseHost(fields.getFirst())), parsePort(fields.get(1)));
            default ->
                throw new IllegalArgumentException(
                        "must specify the client address as port or host:port, with an IPv6 address in brackets");
        };
    }

    /** Splits {@code text} at the colons outside a leading pair of brackets. */
    static List<String> splitFields(String text) {
        List<String> fields = new ArrayList<>();
        int start = 0;
        int colonIndex = text.indexOf(':', text.strip().startsWith("[") ? text.indexOf(']') : 0);
        while (colonIndex >= 0) {
            fields.add(text.substring(start, colonIndex).strip());
            start = colonIndex + 1;
            colonIndex = text.indexOf(':', start);
        }
        fields.add(text.substring(start).strip());
        return fields;
    }

    private static boolean isIpV6(String host) {
        return host.matches("[\\p{XDigit}:.]+(%[\\w.-]+)?") && NetUtil.isValidIpV6Address(host);
    }
}
