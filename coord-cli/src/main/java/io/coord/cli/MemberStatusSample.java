package io.coord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.text.TextEscaper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The status that one member reported.
 *
 * @param mode the mode from {@code srvr}, or the reason why the member is unavailable
 * @param syncedFollowerCount present only if the member is the leader and allows {@code mntr}
 * @param voterCount present only if the member allows {@code mntr}
 * @param stateSize present only for a coord member whose state has a limit
 * @param outageCause why the member does not serve, or an empty string if it did not say
 */
record MemberStatusSample(
        String host,
        boolean serving,
        String mode,
        String zxid,
        long outstandingRequests,
        double averageLatencyMillis,
        long connectionCount,
        long nodeCount,
        OptionalInt syncedFollowerCount,
        OptionalInt voterCount,
        Optional<StateSize> stateSize,
        String outageCause) {

    private static final int MAX_RESPONSE_BYTES = 1 << 20;
    private static final int MAX_CAUSE_LENGTH = 200;

    /** The size of the replicated state and its limit, in bytes. */
    record StateSize(long sizeBytes, long limitBytes) {
        long getPercent() {
            return (long) (100.0 * (double) sizeBytes / (double) limitBytes);
        }
    }

    /** Queries one member. If it does not respond, the sample is not serving and has the reason as its mode. */
    static MemberStatusSample sampleMember(String host, InetSocketAddress address, int timeoutMillis) {
        try {
            String srvrOutput = sendCommand(address, "srvr", timeoutMillis);
            return parse(
                    host,
                    srvrOutput,
                    (srvrOutput.contains("Mode: leader") ? queryDetails(address, "mntr", timeoutMillis) : "")
                            + (srvrOutput.contains("-coord-")
                                    ? queryDetails(address, ServerConfig.SIZE_COMMAND, timeoutMillis)
                                    : ""));
        } catch (UnknownHostException e) {
            return ofUnavailable(host, "unknown host", "");
        } catch (IOException e) {
            return ofUnavailable(host, "unreachable", "");
        }
    }

    /** Parses the output of {@code srvr}, and {@code details} from {@code mntr} and {@code size}. */
    static MemberStatusSample parse(String host, String srvrOutput, String details) {
        String mode = findValue(srvrOutput, "Mode: ([a-z-]+)", "");
        if (mode.isEmpty()) {
            return ofUnavailable(
                    host,
                    srvrOutput.contains("not currently serving") ? "not serving" : "no answer to srvr",
                    TextEscaper.truncateAndEscape(findValue(srvrOutput, "Cause: (.*)", ""), MAX_CAUSE_LENGTH));
        }
        return new MemberStatusSample(
                host,
                true,
                mode,
                findValue(srvrOutput, "Zxid: (0x\\p{XDigit}+)", ""),
                Long.parseLong(findValue(srvrOutput, "Outstanding: (\\d{1,18})", "0")),
                Double.parseDouble(
                        findValue(srvrOutput, "Latency min/avg/max: -?\\d+/(\\d+(?:\\.\\d+)?(?:E-?\\d+)?)/.*", "0")),
                Long.parseLong(findValue(srvrOutput, "Connections: (\\d{1,18})", "0")),
                Long.parseLong(findValue(srvrOutput, "Node count: (\\d{1,18})", "0")),
                parseCount(details, "zk_synced_followers"),
                parseCount(details, "zk_quorum_size"),
                parseStateSize(details),
                "");
    }

    boolean isLeader() {
        return mode.equals("leader") || mode.equals("standalone");
    }

    private static MemberStatusSample ofUnavailable(String host, String reason, String cause) {
        return new MemberStatusSample(
                host, false, reason, "", 0, 0, 0, 0, OptionalInt.empty(), OptionalInt.empty(), Optional.empty(), cause);
    }

    /** Returns the output of {@code command}, or an empty string on failure: it only adds detail to {@code srvr}. */
    private static String queryDetails(InetSocketAddress address, String command, int timeoutMillis) {
        try {
            return sendCommand(address, command, timeoutMillis);
        } catch (IOException _) {
            return "";
        }
    }

    private static String sendCommand(InetSocketAddress address, String command, int timeoutMillis) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(address.getHostString(), address.getPort()), timeoutMillis);
            socket.setSoTimeout(timeoutMillis);
            socket.getOutputStream().write(command.getBytes(UTF_8));
            return new String(socket.getInputStream().readNBytes(MAX_RESPONSE_BYTES), UTF_8);
        }
    }

    private static Optional<StateSize> parseStateSize(String details) {
        long sizeBytes = Long.parseLong(findValue(details, "State bytes: (\\d{1,18})", "0"));
        long limitBytes = Long.parseLong(findValue(details, "State limit: (\\d{1,18})", "0"));
        return limitBytes == 0 ? Optional.empty() : Optional.of(new StateSize(sizeBytes, limitBytes));
    }

    private static OptionalInt parseCount(String details, String key) {
        String value = findValue(details, key + "\t(\\d{1,9})(?:\\.0)?", "");
        return value.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(value));
    }

    private static String findValue(String text, String linePattern, String defaultValue) {
        Matcher matcher =
                Pattern.compile("^" + linePattern + "$", Pattern.MULTILINE).matcher(text);
        return matcher.find() ? matcher.group(1) : defaultValue;
    }
}
