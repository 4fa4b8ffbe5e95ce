package io.coord.testkit.security;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.apache.zookeeper.client.ZKClientConfig;

/** Runs a KDC, a server and its clients in a separate JVM, because krb5.conf applies to the entire JVM. */
final class KerberosLoginScenario {
    private static final String LOGIN_MODULE = "com.sun.security.auth.module.Krb5LoginModule";
    private static final String SERVICE_PRINCIPAL = "zookeeper/localhost";
    private static final String OTHER_SERVICE_PRINCIPAL = "zookeeper/elsewhere";

    private final Path directory;
    private final Path keyTab;
    private final ClientJaasConfiguration clientJaas = new ClientJaasConfiguration();

    private KerberosLoginScenario(Path directory) {
        this.directory = directory;
        keyTab = directory.resolve("all.keytab");
    }

    /** Prints one result line per login attempt. {@code args[0]} is the working directory. */
    public static void main(String[] args) throws Exception {
        KerberosLoginScenario scenario = new KerberosLoginScenario(Path.of(args[0]));
        SimpleKdcServer kdc = new SimpleKdcServer();
        try (ReservedPorts ports = new ReservedPorts()) {
            kdc.setWorkDir(scenario.directory.toFile());
            kdc.setKdcRealm("COORD.TEST");
            kdc.setKdcHost("127.0.0.1");
            kdc.setAllowUdp(false);
            kdc.setKdcTcpPort(ports.reservePort());
            kdc.init();
            kdc.start();
            kdc.createAndExportPrincipals(
                    scenario.keyTab.toFile(), SERVICE_PRINCIPAL, OTHER_SERVICE_PRINCIPAL, "alice", "kafka/broker1");
            scenario.runLoginAttempts();
        } finally {
            kdc.stop();
        }
    }

    private void runLoginAttempts() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newServerBuilder(SERVICE_PRINCIPAL))) {
            attemptLogin("user", server, "alice", SERVICE_PRINCIPAL);
            attemptLogin("service", server, "kafka/broker1", SERVICE_PRINCIPAL);
            attemptLogin("ticket for another server", server, "alice", OTHER_SERVICE_PRINCIPAL);
            try (WireClient anonymous = WireClient.connect(server.connectString())) {
                System.out.println("no ticket: "
                        + anonymous.call(WireRequest.exists("/", false)).code());
            }
        }
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newServerBuilder(SERVICE_PRINCIPAL)
                .authentication(auth -> auth.removeHostFromPrincipal(true)
                        .removeRealmFromPrincipal(true)
                        .saslSuperUser("kafka")))) {
            attemptLogin("shortened", server, "kafka/broker1", SERVICE_PRINCIPAL);
        }
        try {
            newServerBuilder("zookeeper/unknown").start().close();
        } catch (CoordException e) {
            System.out.println("no key: " + String.valueOf(e.getMessage()).split(";", -1)[0]);
        }
    }

    private CoordServerBuilder newServerBuilder(String principal) throws IOException {
        Path jaasFile = Files.writeString(
                directory.resolve("jaas.conf"),
                "Server { %s required useKeyTab=true keyTab=\"%s\" storeKey=true useTicketCache=false principal=\"%s\"; };"
                        .formatted(LOGIN_MODULE, keyTab, principal));
        return SecurityTestSupport.newStandaloneBuilder(directory)
                .clientAddress("0")
                .authentication(auth -> auth.jaas(jaasFile).require("sasl"));
    }

    private void attemptLogin(String label, CoordServer server, String principal, String servicePrincipal)
            throws Exception {
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.ZOOKEEPER_SERVER_PRINCIPAL, servicePrincipal);
        Map<String, String> options = Map.of("useKeyTab", "true", "keyTab", keyTab.toString(), "principal", principal);
        try (StockClient client =
                clientJaas.openWithLoginModule(server.connectString(), LOGIN_MODULE, options, config)) {
            System.out.println(label + ": "
                    + (ClientJaasConfiguration.awaitLoginResult(client)
                            ? SecurityTestSupport.fetchIdentities(client)
                            : "rejected"));
        }
    }
}
