package io.coord.testkit.security;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;

import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/** The JAAS sections for ZooKeeper clients, which read them only from the JVM-wide configuration. */
final class ClientJaasConfiguration extends Configuration implements AutoCloseable {
    private final Map<String, AppConfigurationEntry[]> sections = new ConcurrentHashMap<>();

    ClientJaasConfiguration() {
        Configuration.setConfiguration(this);
    }

    StockClient openWithPassword(String address, String user, String password) throws IOException {
        return openWithLoginModule(
                address,
                "org.apache.zookeeper.server.auth.DigestLoginModule",
                Map.of("username", user, "password", password),
                new ZKClientConfig());
    }

    StockClient openWithLoginModule(
            String address, String loginModule, Map<String, String> options, ZKClientConfig config) throws IOException {
        String section = "Client" + sections.size();
        sections.put(section, new AppConfigurationEntry[] {
            new AppConfigurationEntry(loginModule, AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, options)
        });
        config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "true");
        config.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, section);
        config.setProperty("zookeeper.fips-mode", "false");
        return StockClient.open(address, config);
    }

    /** Waits until the SASL login of {@code client} completes, and returns whether it succeeded. */
    static boolean awaitLoginResult(StockClient client) {
        awaitWithTimeout()
                .until(() -> client.getStateChanges().contains(KeeperState.SaslAuthenticated)
                        || client.getStateChanges().contains(KeeperState.AuthFailed));
        return client.getStateChanges().contains(KeeperState.SaslAuthenticated);
    }

    @Override
    public AppConfigurationEntry @Nullable [] getAppConfigurationEntry(String name) {
        return sections.get(name);
    }

    @Override
    public void close() {
        Configuration.setConfiguration(null);
    }
}
