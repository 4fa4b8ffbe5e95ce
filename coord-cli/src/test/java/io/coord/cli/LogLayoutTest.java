package io.coord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LogLayoutTest {
    private static final String EXPECTED_LINE = "1970-01-01T00:00:00.000Z WARN  [coord-1] a\\u000ab:"
            + " java.lang.IllegalStateException: outer: java.io.IOException";

    @Test
    void formatsEventAndCausesOnOneLine() {
        assertThat(new LogLayout(() -> false).doLayout(createEvent(Level.WARN)).lines())
                .containsExactly(EXPECTED_LINE);
    }

    @Test
    void appendsStackTraceWhenEnabled() {
        assertThat(new LogLayout(() -> true).doLayout(createEvent(Level.WARN)))
                .startsWith(EXPECTED_LINE)
                .contains("\tat " + getClass().getName());
    }

    @Test
    void alwaysAppendsStackTraceAtErrorLevel() {
        assertThat(new LogLayout(() -> false).doLayout(createEvent(Level.ERROR)))
                .contains("\tat ");
    }

    private static LoggingEvent createEvent(Level level) {
        LoggingEvent event = new LoggingEvent();
        event.setInstant(Instant.EPOCH);
        event.setLevel(level);
        event.setThreadName("coord-1");
        event.setMessage("a\nb");
        event.setThrowableProxy(new ThrowableProxy(new IllegalStateException("outer", new IOException())));
        return event;
    }
}
