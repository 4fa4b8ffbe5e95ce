package io.coord.server.internal.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coord.server.internal.config.SecretFile;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.TlsSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The content of a key store or trust store at the time it was read. Two instances are equal if nothing changed between
 * the reads.
 *
 * @param content the file's bytes, decoded as ISO-8859-1
 */
record KeyStoreFile(SecretFile file, String type, String content, String password) {
    private static final Map<String, String> SIGNATURE_ALGORITHMS =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    static Optional<KeyStoreFile> read(ServerConfig config, TlsSettings.StoreSettings storeSettings) {
        return SecretFile.of(config, storeSettings.location()).map(file -> {
            String password = SecretFile.of(config, storeSettings.passwordPath())
                    .map(SecretFile::readText)
                    .or(() -> config.get(storeSettings.password()))
                    .orElse("");
            return new KeyStoreFile(
                    file, config.get(storeSettings.type()), new String(file.readBytes(), ISO_8859_1), password);
        });
    }

    /** Opens the content as a key store, whose keys are protected with {@link #password}. */
    KeyStore openKeyStore() {
        try {
            KeyStore store = isPem()
                    ? PemParser.parseKeyStore(content, password.toCharArray())
                    : loadStore(password.toCharArray());
            if (getKeyCertificates(store).isEmpty()) {
                throw file.createException("holds no private key");
            }
            return store;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw file.createException("cannot be opened: " + describeFailure(e));
        }
    }

    KeyStore openTrustStore() {
        try {
            KeyStore store = isPem()
                    ? PemParser.parseTrustStore(content)
                    : loadStore(password.isEmpty() ? null : password.toCharArray());
            for (String alias : Collections.list(store.aliases())) {
                if (store.isCertificateEntry(alias)) {
                    return store;
                }
            }
            throw file.createException("holds no trusted certificate, or needs a password");
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw file.createException("cannot be opened: " + describeFailure(e));
        }
    }

    /**
     * Returns the certificate of each private key. Throws if one does not match its key, which would fail every
     * handshake.
     */
    List<X509Certificate> getKeyCertificates(KeyStore store) throws GeneralSecurityException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.getKey(alias, password.toCharArray()) instanceof PrivateKey key
                    && store.getCertificate(alias) instanceof X509Certificate certificate) {
                if (!isMatchingKeyPair(key, certificate)) {
                    throw new KeyStoreException("its certificate does not match its private key");
                }
                certificates.add(certificate);
            }
        }
        return certificates;
    }

    private static boolean isMatchingKeyPair(PrivateKey key, X509Certificate certificate)
            throws GeneralSecurityException {
        String algorithm = SIGNATURE_ALGORITHMS.get(key.getAlgorithm());
        if (algorithm == null) {
            return true;
        }
        byte[] message = certificate.getEncoded();
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(key);
        signature.update(message);
        byte[] signatureBytes = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        signature.update(message);
        return signature.verify(signatureBytes);
    }

    private boolean isPem() {
        return type.isEmpty() ? content.contains("-----BEGIN ") : type.equals("PEM");
    }

    private KeyStore loadStore(char @Nullable [] storePassword) throws GeneralSecurityException, IOException {
        // The JDK's PKCS12 store reads JKS files too.
        String defaultType = file.path().toString().endsWith(".bcfks") ? "BCFKS" : "PKCS12";
        KeyStore store = KeyStore.getInstance(type.isEmpty() ? defaultType : type);
        store.load(new ByteArrayInputStream(content.getBytes(ISO_8859_1)), storePassword);
        return store;
    }

    private static String describeFailure(Exception e) {
        if (e instanceof UnrecoverableKeyException || e.getCause() instanceof UnrecoverableKeyException) {
            return "the password is wrong";
        }
        return e instanceof GeneralSecurityException
                ? String.valueOf(e.getMessage())
                : "it is corrupt, or not a JKS, PKCS12 or PEM file of the configured type";
    }

    /** Omits the content and the password. */
    @Override
    public String toString() {
        return file.toString();
    }
}
