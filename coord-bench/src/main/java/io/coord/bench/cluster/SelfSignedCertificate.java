package io.coord.bench.cluster;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** One self-signed certificate for loopback, which every member and client presents and trusts. */
public final class SelfSignedCertificate {
    private static final String PASSWORD = "benchmark";

    private final Path keyStoreFile;
    private final Path trustStoreFile;

    private SelfSignedCertificate(Path directory) {
        keyStoreFile = directory.resolve("keys.p12");
        trustStoreFile = directory.resolve("authority.pem");
    }

    public static SelfSignedCertificate create(Path tempDirectory) throws IOException, InterruptedException {
        SelfSignedCertificate certificate = new SelfSignedCertificate(Files.createTempDirectory(tempDirectory, "tls"));
        certificate.runKeytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=benchmark", "-ext", "SAN=ip:127.0.0.1");
        certificate.runKeytool("-exportcert", "-rfc", "-file", certificate.trustStoreFile.toString());
        return certificate;
    }

    /**
     * Returns zoo.cfg lines for mutual TLS with peers and clients. The client port still accepts plaintext four-letter
     * commands.
     */
    public String[] getConfigLines() {
        List<String> lines = new ArrayList<>(List.of(
                "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
                "authProvider.x509=org.apache.zookeeper.server.auth.X509AuthenticationProvider",
                "client.portUnification=true",
                "sslQuorum=true"));
        for (String prefix : List.of("ssl.", "ssl.quorum.")) {
            lines.add(prefix + "keyStore.location=" + keyStoreFile);
            lines.add(prefix + "keyStore.password=" + PASSWORD);
            lines.add(prefix + "trustStore.location=" + trustStoreFile);
            // The servers' defaults might select different protocol versions and cipher suites.
            lines.add(prefix + "protocol=TLSv1.3");
            lines.add(prefix + "enabledProtocols=TLSv1.3");
            lines.add(prefix + "ciphersuites=TLS_AES_128_GCM_SHA256");
        }
        return lines.toArray(String[]::new);
    }

    public SSLContext createClientContext() throws GeneralSecurityException, IOException {
        KeyStore keyStore = KeyStore.getInstance(keyStoreFile.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory keyManagerFactory = KeyManagerFactory.getInstance("PKIX");
        keyManagerFactory.init(keyStore, PASSWORD.toCharArray());
        TrustManagerFactory trustManagerFactory = TrustManagerFactory.getInstance("PKIX");
        trustManagerFactory.init(keyStore);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keyManagerFactory.getKeyManagers(), trustManagerFactory.getTrustManagers(), null);
        return context;
    }

    private void runKeytool(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(JvmProcess.getToolPath("keytool")));
        command.addAll(List.of(arguments));
        command.addAll(List.of("-keystore", keyStoreFile.toString(), "-storepass", PASSWORD));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (keytool.waitFor() != 0) {
            throw new IOException("keytool failed: " + output);
        }
    }
}
