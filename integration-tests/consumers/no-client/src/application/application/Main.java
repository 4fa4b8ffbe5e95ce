package application;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordServer;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.testkit.CoordEnsemble;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs an ensemble with admin servers through a leader failover, and prints what it observes. */
final class Main {
    static void main() throws IOException {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                .set("admin.enableServer", "true")
                .set("admin.serverPort", "0")
                .start()) {
            CoordServer server = ensemble.followers().getFirst().server();
            CoordSession session = server.openSession(Duration.ofSeconds(30));
            session.create("/node", "value".getBytes(UTF_8), CreateMode.EPHEMERAL).join();
            ensemble.leader().kill();
            session.sync().join();

            IO.println("module=" + CoordServer.class.getModule().getName());
            IO.println("data=" + new String(session.getData("/node").join().data(), UTF_8));
            IO.println("metrics=" + fetchAdminPage(server, "/commands/mntr").contains("\"znode_count\""));
            IO.println("console=" + fetchAdminPage(server, "/").contains("<title>coord</title>"));
            IO.println("transport=" + awaitIoHandlerName());
        }
    }

    private static String fetchAdminPage(CoordServer server, String path) throws IOException {
        try (InputStream body = server.adminAddress().orElseThrow().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    /** Samples the threads until an event loop is waiting for I/O, and returns the simple name of its Netty handler. */
    private static String awaitIoHandlerName() {
        return Stream.generate(Main::findIoHandlerName).flatMap(Optional::stream).findFirst().orElseThrow();
    }

    private static Optional<String> findIoHandlerName() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .map(frame -> frame.getClassName().replaceFirst(".*\\.", ""))
                .filter(simpleName -> simpleName.endsWith("IoHandler"))
                .findAny();
    }
}
