package io.coord.server.internal.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Disables server logging for a test class, unless {@code -Dtrace=true} is set. */
public final class LogSuppressionExtension implements BeforeAllCallback, AfterAllCallback {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.coord");
    private final Level originalLevel = logger.getLevel();

    @Override
    public void beforeAll(ExtensionContext context) {
        logger.setLevel(Boolean.getBoolean("trace") ? Level.INFO : Level.OFF);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        logger.setLevel(originalLevel);
    }
}
