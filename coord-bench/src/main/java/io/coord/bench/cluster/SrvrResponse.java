package io.coord.bench.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A serving member's response to the four-letter command {@code srvr}. */
public record SrvrResponse(String mode, long zxid) {
    private static final Pattern MODE = Pattern.compile("(?m)^Mode: (leader|follower|standalone)$");
    private static final Pattern ZXID = Pattern.compile("(?m)^Zxid: 0x(\\p{XDigit}+)$");
    private static final int TIMEOUT_MILLIS = 5_000;

    public boolean isLeaderOrStandalone() {
        return !mode.equals("follower");
    }

    public long getEpoch() {
        return zxid >>> Integer.SIZE;
    }

    /** Sends {@code srvr} to {@code address}. Returns empty if the member is down or not serving. */
    public static Optional<SrvrResponse> fetch(InetSocketAddress address) {
        try (Socket socket = new Socket()) {
            socket.connect(address, TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream().write("srvr".getBytes(US_ASCII));
            return parse(new String(socket.getInputStream().readAllBytes(), US_ASCII));
        } catch (IOException unreachable) {
            return Optional.empty();
        }
    }

    static Optional<SrvrResponse> parse(String response) {
        Matcher mode = MODE.matcher(response);
        Matcher zxid = ZXID.matcher(response);
        return mode.find() && zxid.find()
                ? Optional.of(new SrvrResponse(mode.group(1), Long.parseUnsignedLong(zxid.group(1), 16)))
                : Optional.empty();
    }
}
