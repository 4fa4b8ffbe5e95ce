package io.coord.testkit.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Ids;

/** Helpers for the security tests: starts servers, and inspects client identities and stored files. */
final class SecurityTestSupport {
    private SecurityTestSupport() {}

    static CoordServerBuilder newStandaloneBuilder(Path directory) {
        return CoordServer.builder().dataDir(directory.resolve("data")).forceSync(false);
    }

    static CoordServer startAndAwaitReady(CoordServerBuilder builder) {
        CoordServer server = builder.start();
        server.awaitReady(Duration.ofSeconds(60));
        return server;
    }

    /** Returns the identities of {@code client}, each formatted as {@code scheme:user}. */
    static List<String> fetchIdentities(StockClient client) throws InterruptedException {
        return client.whoAmI().stream()
                .map(info -> info.getAuthScheme() + ":" + info.getUser())
                .toList();
    }

    /** Creates a node whose ACL grants access only to its creator. */
    static void createPrivateNode(StockClient client, String path) throws KeeperException, InterruptedException {
        client.create(path, "private".getBytes(UTF_8), Ids.CREATOR_ALL_ACL, CreateMode.PERSISTENT);
    }

    /** Returns whether any file under {@code directory} contains {@code text}. */
    static boolean anyFileContains(Path directory, String text) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, ISO_8859_1).contains(text)) {
                    return true;
                }
            }
            return false;
        }
    }
}
