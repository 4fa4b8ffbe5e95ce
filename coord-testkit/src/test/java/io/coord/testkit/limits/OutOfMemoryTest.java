package io.coord.testkit.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.CoordServer;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.testkit.fixture.JavaProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutOfMemoryTest {
    @ParameterizedTest
    @ValueSource(strings = {"application", "tree"})
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void serverWithFullHeapStopsVisiblyOrKeepsWorking(String culprit, @TempDir Path directory) throws Exception {
        Process process = JavaProcess.of("-Xmx48m", Service.class.getName(), directory.toString(), culprit)
                .start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);

            assertThat(output)
                    .containsPattern(culprit.equals("tree") ? "RESULT stopped" : "RESULT (stopped|serving)")
                    .contains("CLOSED");
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    /** Embeds a server, and exhausts the heap. */
    static final class Service {
        private static final Duration TIMEOUT = Duration.ofSeconds(30);
        private static final long FULL_HEAP_NANOS = Duration.ofSeconds(2).toNanos();

        private Service() {}

        static void main(String[] arguments) throws Exception {
            CountDownLatch failed = new CountDownLatch(1);
            try (CoordServer server = CoordServer.builder()
                    .dataDir(Path.of(arguments[0]))
                    .clientAddress("127.0.0.1:0")
                    .maxStateBytes(Long.MAX_VALUE)
                    .start()) {
                server.onFatalError(_ -> failed.countDown());
                server.awaitReady(TIMEOUT);
                if (arguments[1].equals("tree")) {
                    fillTree(server);
                } else {
                    fillHeap();
                }
                if (isServing(server)) {
                    System.out.println("RESULT serving");
                } else if (failed.await(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        && !server.status().ready()) {
                    System.out.println("RESULT stopped");
                }
            }
            System.out.println("CLOSED");
        }

        private static void fillTree(CoordServer server) {
            try {
                CoordSession session = server.openSession(TIMEOUT);
                byte[] data = new byte[100_000];
                for (int i = 0; ; i++) {
                    session.create("/" + i, data, CreateMode.PERSISTENT).get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
                }
            } catch (Exception | OutOfMemoryError _) {
                // The server has failed, or this thread was the first to find the heap full.
                fillHeap();
            }
        }

        /** Takes all free memory, and keeps taking what the server frees. */
        private static void fillHeap() {
            Object[] head = null;
            for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < FULL_HEAP_NANOS; ) {
                for (int length = 1 << 16; length > 0; ) {
                    try {
                        Object[] link = new Object[length];
                        link[0] = head;
                        head = link;
                    } catch (OutOfMemoryError _) {
                        length /= 16;
                    }
                }
            }
        }

        private static boolean isServing(CoordServer server) {
            try (CoordSession session = server.openSession(TIMEOUT)) {
                session.create("/after", new byte[0], CreateMode.PERSISTENT).get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
                return true;
            } catch (Exception _) {
                return false;
            }
        }
    }
}
