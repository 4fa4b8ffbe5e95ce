package io.coord.testkit.security;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/**
 * Captures everything that coord logs during one test, at all levels and with stack traces. Fails the test if any event
 * has level ERROR.
 */
final class LogCaptureExtension implements BeforeEachCallback, AfterEachCallback {
    private final Logger coordLogger = (Logger) LoggerFactory.getLogger("io.coord");
    private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            event.prepareForDeferredProcessing();
            events.add(event);
        }
    };
    private final Level originalLevel = coordLogger.getLevel();

    @Override
    public void beforeEach(ExtensionContext context) {
        appender.start();
        coordLogger.addAppender(appender);
        coordLogger.setAdditive(false);
        coordLogger.setLevel(Level.TRACE);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        coordLogger.setLevel(originalLevel);
        coordLogger.setAdditive(true);
        coordLogger.detachAppender(appender);
        assertThat(events).noneMatch(event -> event.getLevel().equals(Level.ERROR));
    }

    List<String> getLines() {
        return events.stream()
                .map(event -> event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy()))
                .toList();
    }

    List<String> getAuditLines() {
        return events.stream()
                .filter(event -> event.getLoggerName().equals("io.coord.audit"))
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    /** Waits for a log line that contains all of {@code substrings}. */
    void awaitLine(String... substrings) {
        awaitWithTimeout()
                .untilAsserted(() -> assertThat(getLines())
                        .anyMatch(line -> Stream.of(substrings).allMatch(line::contains)));
    }
}
