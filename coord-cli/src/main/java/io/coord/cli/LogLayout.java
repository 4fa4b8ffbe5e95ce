package io.coord.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import io.coord.server.internal.text.TextEscaper;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/**
 * Formats each event as one line: UTC time, level, thread, message and causes. The stack trace follows if stack traces
 * are enabled, and always at level ERROR, where an exception indicates a bug that may not be reproducible.
 */
final class LogLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME_FORMAT =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private final BooleanSupplier stackTracesEnabled;

    LogLayout(BooleanSupplier stackTracesEnabled) {
        this.stackTracesEnabled = stackTracesEnabled;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        StringBuilder line = new StringBuilder();
        TIME_FORMAT.formatTo(event.getInstant(), line);
        String level = event.getLevel().toString();
        line.append(' ').append(level).append(" ".repeat("ERROR ".length() - level.length()));
        line.append('[').append(event.getThreadName()).append("] ").append(event.getFormattedMessage());
        IThrowableProxy thrown = event.getThrowableProxy();
        for (IThrowableProxy cause = thrown; cause != null; cause = cause.getCause()) {
            line.append(": ").append(cause.getClassName());
            if (cause.getMessage() != null) {
                line.append(": ").append(cause.getMessage());
            }
        }
        String text = TextEscaper.escapeNonPrintable(line.toString()).concat(System.lineSeparator());
        boolean includeStackTrace = event.getLevel().equals(Level.ERROR) || stackTracesEnabled.getAsBoolean();
        return thrown != null && includeStackTrace ? text + ThrowableProxyUtil.asString(thrown) : text;
    }
}
