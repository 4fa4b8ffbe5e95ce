package io.coord.server.internal.backup;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the progress of a long-running task every few seconds. A short task logs nothing. */
public final class ProgressLogger {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressLogger.class);
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int UNITS_PER_CLOCK_CHECK = 1024;

    private final String taskName;
    private final String unitName;
    private long completedUnits;
    private long nextClockCheckUnits;
    private long lastLoggedNanos = System.nanoTime();

    public ProgressLogger(String taskName, String unitName) {
        this.taskName = taskName;
        this.unitName = unitName;
    }

    public void addUnits(long units) {
        completedUnits += units;
        if (completedUnits >= nextClockCheckUnits) {
            nextClockCheckUnits = completedUnits + UNITS_PER_CLOCK_CHECK;
            if (System.nanoTime() - lastLoggedNanos >= INTERVAL_NANOS) {
                lastLoggedNanos = System.nanoTime();
                LOG.info("{}: {} {} so far", taskName, completedUnits, unitName);
            }
        }
    }
}
