package io.coord.testkit.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.peer.CertificateAuthority;
import io.coord.server.internal.peer.CertificateAuthority.KeyAndCertificate;
import io.coord.testkit.fixture.StockClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.apache.zookeeper.client.ZKClientConfig;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.jspecify.annotations.Nullable;

/** A certificate authority, with key stores, trust stores and TLS clients for its certificates. */
final class TlsStoreFixture {
    static final String PASSWORD = "store-hunter2";

    final CertificateAuthority authority = new CertificateAuthority("Authority");

    /**
     * Has the same name as {@link #authority}, so that its certificates are presented in the handshake and fail only
     * signature verification.
     */
    final CertificateAuthority untrustedAuthority = new CertificateAuthority("Authority");

    private final Path directory;

    TlsStoreFixture(Path directory) {
        this.directory = directory;
    }

    /** Writes a key store in the format that the extension of {@code fileName} implies. */
    Path writeKeyStore(String fileName, KeyAndCertificate identity) throws Exception {
        if (fileName.endsWith(".pem")) {
            String key = fileName.endsWith(".encrypted.pem")
                    ? encodePem("ENCRYPTED PRIVATE KEY", encryptPrivateKey(identity))
                    : encodePem("PRIVATE KEY", identity.key().getEncoded());
            return writeAtomically(
                    fileName,
                    (key + encodePem("CERTIFICATE", identity.certificate().getEncoded())).getBytes(UTF_8));
        }
        KeyStore store = newEmptyStore(fileName);
        store.setKeyEntry("key", identity.key(), PASSWORD.toCharArray(), new Certificate[] {identity.certificate()});
        return writeAtomically(fileName, store);
    }

    Path writeTrustStore(String fileName) throws Exception {
        if (fileName.endsWith(".pem")) {
            return writeAtomically(
                    fileName,
                    encodePem("CERTIFICATE", authority.getCertificate().getEncoded())
                            .getBytes(UTF_8));
        }
        KeyStore store = newEmptyStore(fileName);
        store.setCertificateEntry("authority", authority.getCertificate());
        return writeAtomically(fileName, store);
    }

    /** Replaces {@code fileName} with an atomic move, as a deployment should. */
    Path writeAtomically(String fileName, byte[] content) throws IOException {
        Path temporaryFile = Files.write(directory.resolve(fileName + ".new"), content);
        return Files.move(temporaryFile, directory.resolve(fileName), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Opens a ZooKeeper client over TLS, with a client certificate unless {@code subject} is null. */
    StockClient openTlsClient(String address, @Nullable String subject) throws Exception {
        ZKClientConfig config = StockClient.createConfigWithoutSasl();
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "org.apache.zookeeper.ClientCnxnSocketNetty");
        config.setProperty(
                "zookeeper.ssl.trustStore.location",
                writeTrustStore("client-trust.pem").toString());
        if (subject != null) {
            Path keyStorePath = writeKeyStore(subject + ".jks", authority.issueCertificate(subject));
            config.setProperty("zookeeper.ssl.keyStore.location", keyStorePath.toString());
            config.setProperty("zookeeper.ssl.keyStore.password", PASSWORD);
        }
        return StockClient.open(address, config);
    }

    SSLSocket openTlsSocket(String address, @Nullable KeyAndCertificate identity) throws Exception {
        KeyManagerFactory keyManagerFactory = KeyManagerFactory.getInstance("SunX509");
        KeyStore store = newEmptyStore(".jks");
        if (identity != null) {
            store.setKeyEntry("key", identity.key(), new char[0], new Certificate[] {identity.certificate()});
        }
        keyManagerFactory.init(store, new char[0]);
        TrustManagerFactory trustManagerFactory = TrustManagerFactory.getInstance("PKIX");
        trustManagerFactory.init(authority.createTrustStore());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keyManagerFactory.getKeyManagers(), trustManagerFactory.getTrustManagers(), null);
        int port = Integer.parseInt(address.substring(address.indexOf(':') + 1));
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        return socket;
    }

    /** Returns whether the server replies to {@code srvr} over a TLS connection that presents {@code identity}. */
    boolean respondsToSrvr(String address, @Nullable KeyAndCertificate identity) throws Exception {
        try (SSLSocket socket = openTlsSocket(address, identity)) {
            return respondsToSrvr(socket);
        }
    }

    static boolean respondsToSrvr(SSLSocket socket) {
        try {
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8).contains("Mode: ");
        } catch (IOException e) {
            return false;
        }
    }

    static String encodePem(String label, byte[] content) {
        return "-----BEGIN %s-----%n%s%n-----END %s-----%n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(content), label);
    }

    private static byte[] encryptPrivateKey(KeyAndCertificate identity) throws IOException, OperatorCreationException {
        var encryptor = new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                .setPRF(PKCS8Generator.PRF_HMACSHA256)
                .setProvider(new BouncyCastleProvider())
                .setPassword(PASSWORD.toCharArray())
                .build();
        return new JcaPKCS8Generator(identity.key(), encryptor).generate().getContent();
    }

    private Path writeAtomically(String fileName, KeyStore store) throws GeneralSecurityException, IOException {
        var bytes = new ByteArrayOutputStream();
        store.store(bytes, PASSWORD.toCharArray());
        return writeAtomically(fileName, bytes.toByteArray());
    }

    private static KeyStore newEmptyStore(String fileName) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(fileName.endsWith(".jks") ? "JKS" : "PKCS12");
        store.load(null, null);
        return store;
    }
}
