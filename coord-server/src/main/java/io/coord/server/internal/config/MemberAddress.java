package io.coord.server.internal.config;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One {@code server.N} line. Hosts are stored as written, without brackets, and are not resolved.
 *
 * @param id the member id
 * @param peerHost the host that other members connect to; a member's own line may use the wildcard address
 * @param peerPort the port for all traffic between members
 * @param electionPort never bound, but published because clients parse two ports
 * @param observer whether the member is an observer
 * @param clientHost the host of the client port, if the line specifies one
 * @param clientPort the client port, if the line specifies one
 */
public record MemberAddress(
        int id,
        String peerHost,
        int peerPort,
        int electionPort,
        boolean observer,
        Optional<String> clientHost,
        OptionalInt clientPort) {
    /** The highest member id. An id must fit in the top byte of a session id. */
    public static final int MAX_ID = 255;

    static final String KEY_PREFIX = "server.";

    private static final String SYNTAX_MESSAGE =
            "must be host:port[:port][:participant|observer][;[host:]clientPort], with an IPv6 address in brackets";

    /**
     * Parses {@code host:port[:port][:role][;[host:]port]}.
     *
     * @throws IllegalArgumentException with a message that states the expected format
     */
    public static MemberAddress parse(int id, String text) {
        if (text.contains("|")) {
            throw new IllegalArgumentException(
                    "must have one address; coord does not support multiple addresses per member");
        }
        String[] parts = text.split(";", -1);
        List<String> fields = HostPortParser.splitFields(parts[0]);
        String role = fields.getLast().toLowerCase(Locale.ROOT);
        boolean observer = role.equals("observer");
        int portCount = fields.size() - (observer || role.equals("participant") ? 2 : 1);
        if (parts.length > 2 || portCount < 1 || portCount > 2) {
            throw new IllegalArgumentException(SYNTAX_MESSAGE);
        }
        String host = HostPortParser.parseHost(fields.getFirst());
        int peerPort = HostPortParser.parsePort(fields.get(1), 1);
        int adjacentPort = peerPort == HostPortParser.MAX_PORT ? peerPort - 1 : peerPort + 1;
        int electionPort = portCount == 2 ? HostPortParser.parsePort(fields.get(2), 1) : adjacentPort;
        if (electionPort == peerPort) {
            throw new IllegalArgumentException("must have two different peer ports, or only one");
        }
        if (parts.length == 1 || parts[1].isBlank()) {
            return new MemberAddress(id, host, peerPort, electionPort, observer, Optional.empty(), OptionalInt.empty());
        }
        HostPortParser.ListenAddress clientAddress = HostPortParser.parseListenAddress(parts[1]);
        return new MemberAddress(
                id, host, peerPort, electionPort, observer, clientAddress.host(), OptionalInt.of(clientAddress.port()));
    }

    /**
     * Parses a complete line, such as {@code server.1=a:2888:3888}.
     *
     * @throws IllegalArgumentException with a message that states the expected format
     */
    public static MemberAddress parseLine(String line) {
        int equalsIndex = line.indexOf('=');
        if (!line.startsWith(KEY_PREFIX) || equalsIndex < 0) {
            throw new IllegalArgumentException("must begin with server.N=");
        }
        return parse(
                parseId(line.substring(KEY_PREFIX.length(), equalsIndex).strip()), line.substring(equalsIndex + 1));
    }

    static int parseId(String text) {
        return (int) ValueParsers.parseLong(text, 0, MAX_ID);
    }

    /** Returns {@code host:port} of the peer port. */
    public String getPeerAddress() {
        return HostPortParser.formatHostPort(peerHost, peerPort);
    }

    /** Returns a copy with {@code host} as the peer host. */
    public MemberAddress withPeerHost(String host) {
        return new MemberAddress(id, host, peerPort, electionPort, observer, clientHost, clientPort);
    }

    /** Returns a copy with the observer role if {@code asObserver} is true, and with the voter role otherwise. */
    public MemberAddress withRole(boolean asObserver) {
        return new MemberAddress(id, peerHost, peerPort, electionPort, asObserver, clientHost, clientPort);
    }

    /** Returns the line as {@code /zookeeper/config} shows it, such as {@code server.1=a:2888:3888:participant}. */
    public String toConfigLine() {
        return KEY_PREFIX + id + "=" + toAddress();
    }

    /** Returns the value part of {@link #toConfigLine}, in the format that {@link #parse} accepts. */
    public String toAddress() {
        String line = getPeerAddress() + ":" + electionPort + (observer ? ":observer" : ":participant");
        return clientPort.isEmpty()
                ? line
                : line + ";"
                        + HostPortParser.formatHostPort(
                                clientHost.orElse(HostPortParser.ALL_INTERFACES), clientPort.getAsInt());
    }
}
