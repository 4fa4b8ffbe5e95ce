package io.coord.bench.cluster;

import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Retries an operation until a server is available. */
public final class Retry {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    /** An operation to retry. An {@link IOException} is retried, except for a {@link ProtocolException}. */
    @FunctionalInterface
    public interface Attempt<T> {
        T run() throws IOException;
    }

    private Retry() {}

    public static <T> T callWithRetry(Duration interval, Attempt<T> attempt) throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return attempt.run();
            } catch (ProtocolException fatal) {
                throw fatal;
            } catch (IOException retryable) {
                if (System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
                    throw new IOException(
                            "timed out after " + TIMEOUT.toSeconds() + " s: " + retryable.getMessage(), retryable);
                }
                LockSupport.parkNanos(interval.toNanos());
            }
        }
    }
}
