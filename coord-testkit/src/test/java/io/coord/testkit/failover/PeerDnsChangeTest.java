package io.coord.testkit.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.peer.NameResolver;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class PeerDnsChangeTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Map<String, String> dnsRecords = new ConcurrentHashMap<>(Map.of("one.test", "127.0.0.1"));
    private final Properties settings = new Properties();
    private final List<ServerRuntime> servers = new ArrayList<>();

    @TempDir
    Path directory;

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "requires the loopback address 127.0.0.2")
    void memberJoinsOnceHostnameResolvesAndReconnectsAfterAddressChange() throws IOException {
        try (ReservedPorts ports = new ReservedPorts()) {
            settings.setProperty("server.1", "one.test:" + ports.reservePort());
            settings.setProperty("server.2", "two.test:" + ports.reservePort());
            ServerRuntime first = startServer(1);
            ServerRuntime second = startServer(2);
            assertThat(first.status().ready()).isFalse();

            dnsRecords.put("two.test", "127.0.0.1");
            second.awaitReady(TIMEOUT);

            second.kill();
            dnsRecords.put("two.test", "127.0.0.2");
            startServer(2).awaitReady(TIMEOUT);
            first.awaitReady(TIMEOUT);
        } finally {
            servers.forEach(ServerRuntime::kill);
        }
    }

    private ServerRuntime startServer(int id) {
        settings.setProperty("myid", String.valueOf(id));
        settings.setProperty("dataDir", directory.resolve("member-" + id).toString());
        ServerRuntime server = ServerRuntime.start(ServerConfig.from(settings), new ServerHooks() {
            @Override
            public NameResolver getNameResolver() {
                return host -> {
                    String address = dnsRecords.get(host);
                    if (address == null) {
                        throw new UnknownHostException(host);
                    }
                    return InetAddress.getAllByName(address);
                };
            }
        });
        servers.add(server);
        return server;
    }
}
