package io.coord.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Configures Logback in code to write to standard error. A configuration or service file in the jar would affect every
 * embedding application, and searching for one takes most of Logback's startup time. Public only so that SLF4J can
 * instantiate it.
 */
public final class LogbackProvider implements SLF4JServiceProvider {
    private static final String COORD_LOGGER_NAME = "io.coord";

    private final LoggerContext context = new LoggerContext();
    private final IMarkerFactory markerFactory = new BasicMarkerFactory();
    private final MDCAdapter mdcAdapter = new LogbackMDCAdapter();

    /** Called by SLF4J. */
    public LogbackProvider() {}

    /**
     * Selects this provider, unless {@code logback.configurationFile} is set. Must run before the first logger is
     * created.
     */
    static void install() {
        if (System.getProperty("logback.configurationFile") == null) {
            System.getProperties().putIfAbsent(LoggerFactory.PROVIDER_PROPERTY_KEY, LogbackProvider.class.getName());
            System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
        }
    }

    static void enableDebugLogging() {
        setLevel(Level.DEBUG);
    }

    static void logErrorsOnly() {
        setLevel(Level.ERROR);
    }

    private static void setLevel(Level level) {
        if (LoggerFactory.getLogger(COORD_LOGGER_NAME) instanceof Logger logger) {
            logger.setLevel(level);
        }
    }

    @Override
    public void initialize() {
        context.setMDCAdapter(mdcAdapter);
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setLayout(new LogLayout(context.getLogger(COORD_LOGGER_NAME)::isDebugEnabled));
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.INFO);
        root.addAppender(appender);
        context.start();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return context;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markerFactory;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return mdcAdapter;
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0.99";
    }
}
