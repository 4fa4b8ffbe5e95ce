package io.coord.server.internal.peer;

import io.coord.server.internal.text.TextEscaper;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs messages that retries or unauthenticated peers could repeat indefinitely. Each distinct line is logged at most
 * once per minute, up to {@link #MAX_LINES_PER_PERIOD} lines.
 */
final class RateLimitedLogger {
    /** Limits a message, which may contain remote input. */
    static final int MAX_LINE_LENGTH = 400;

    private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
    private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_LINES_PER_PERIOD = 64;

    private final int memberId;
    private final Set<String> loggedLines = new HashSet<>();
    private long periodStartNanos = System.nanoTime();

    RateLimitedLogger(int memberId) {
        this.memberId = memberId;
    }

    /** Logs a problem that an operator should fix. {@code message} follows "Member N", as in "rejected ...". */
    void warn(String message) {
        logIfAllowed(message, line -> LOG.warn("Member {} {}", memberId, line));
    }

    /** Logs a failure that is expected while a peer is down. */
    void info(String message) {
        logIfAllowed(message, line -> LOG.info("Member {} {}", memberId, line));
    }

    private void logIfAllowed(String message, Consumer<String> logAction) {
        long nowNanos = System.nanoTime();
        if (nowNanos - periodStartNanos > PERIOD_NANOS) {
            periodStartNanos = nowNanos;
            loggedLines.clear();
        }
        String line = TextEscaper.truncateAndEscape(message, MAX_LINE_LENGTH);
        if (loggedLines.size() < MAX_LINES_PER_PERIOD && loggedLines.add(line)) {
            logAction.accept(line);
        }
    }

    static String describeCause(Throwable cause) {
        String message = cause.getMessage();
        return message == null ? cause.getClass().getSimpleName() : message;
    }
}
