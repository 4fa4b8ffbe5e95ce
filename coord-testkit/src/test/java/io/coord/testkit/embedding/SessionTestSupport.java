package io.coord.testkit.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.Stat;
import io.coord.server.session.WatchEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Helpers for the embedding tests: waits on futures with a timeout, and common session requests. */
final class SessionTestSupport {
    static final Duration TIMEOUT = Duration.ofSeconds(30);
    static final byte[] EMPTY_DATA = {};

    private SessionTestSupport() {}

    static <T> T awaitResult(CompletableFuture<T> future) {
        return future.copy().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    static SessionException assertFails(CompletableFuture<?> future, Code expectedCode) {
        Throwable failure = awaitResult(future.thenApply(value -> null).handle((value, error) -> error));
        assertThat(failure).hasCauseInstanceOf(SessionException.class);
        SessionException cause = (SessionException) failure.getCause();
        assertThat(cause.code()).isEqualTo(expectedCode);
        return cause;
    }

    static String createNode(CoordSession session, String path) {
        return awaitResult(session.create(path, EMPTY_DATA, CreateMode.PERSISTENT))
                .path();
    }

    static Stat setEmptyData(CoordSession session, String path) {
        return awaitResult(session.setData(path, EMPTY_DATA, CoordSession.ANY_VERSION));
    }

    /** Blocks until {@code latch} reaches zero or the thread is interrupted. */
    static void awaitLatch(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A watcher that records the type and path of each event. */
    static final class RecordingWatcher implements Consumer<WatchEvent> {
        final List<String> events = new CopyOnWriteArrayList<>();

        @Override
        public void accept(WatchEvent event) {
            events.add(event.type() + " " + event.path());
        }
    }
}
