package io.coord.server.internal.security;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Parses PEM text: certificates, and a PKCS#8 private key that may be encrypted. */
final class PemParser {
    private static final List<String> PBES2_NAMES = List.of("PBES2", "1.2.840.113549.1.5.13");

    private PemParser() {}

    static KeyStore parseKeyStore(String text, char[] password) throws GeneralSecurityException, IOException {
        List<Certificate> chain = parseCertificates(text);
        if (chain.isEmpty()) {
            throw new KeyStoreException("it has no certificate; a PEM key store must contain the key and its chain");
        }
        PrivateKey key = KeyFactory.getInstance(chain.getFirst().getPublicKey().getAlgorithm())
                .generatePrivate(parsePrivateKey(text, password));
        KeyStore store = newEmptyStore();
        store.setKeyEntry("key", key, password, chain.toArray(Certificate[]::new));
        return store;
    }

    static KeyStore parseTrustStore(String text) throws GeneralSecurityException, IOException {
        KeyStore store = newEmptyStore();
        for (Certificate certificate : parseCertificates(text)) {
            store.setCertificateEntry("authority-" + store.size(), certificate);
        }
        return store;
    }

    private static PKCS8EncodedKeySpec parsePrivateKey(String text, char[] password)
            throws GeneralSecurityException, IOException {
        List<byte[]> plainKeys = decodeBlocks(text, "PRIVATE KEY");
        List<byte[]> encryptedKeys = decodeBlocks(text, "ENCRYPTED PRIVATE KEY");
        if (!plainKeys.isEmpty()) {
            return new PKCS8EncodedKeySpec(plainKeys.getFirst());
        }
        if (!encryptedKeys.isEmpty()) {
            return decryptPrivateKey(new EncryptedPrivateKeyInfo(encryptedKeys.getFirst()), password);
        }
        throw new KeyStoreException(
                text.matches("(?s).*BEGIN (RSA|EC|DSA) PRIVATE KEY.*")
                        ? "its key is not in PKCS#8 format; convert it with 'openssl pkcs8 -topk8'"
                        : "it has no private key; a PEM key store must contain the key and its chain");
    }

    private static PKCS8EncodedKeySpec decryptPrivateKey(EncryptedPrivateKeyInfo keyInfo, char[] password)
            throws GeneralSecurityException {
        // PBES2 is a family of schemes, whose parameters name the cipher.
        String algorithm = PBES2_NAMES.contains(keyInfo.getAlgName())
                ? String.valueOf(keyInfo.getAlgParameters())
                : keyInfo.getAlgName();
        Cipher cipher = Cipher.getInstance(algorithm);
        cipher.init(
                Cipher.DECRYPT_MODE,
                SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password)),
                keyInfo.getAlgParameters());
        try {
            return keyInfo.getKeySpec(cipher);
        } catch (InvalidKeySpecException e) {
            throw new UnrecoverableKeyException();
        }
    }

    private static List<Certificate> parseCertificates(String text) throws CertificateException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<Certificate> certificates = new ArrayList<>();
        for (byte[] block : decodeBlocks(text, "CERTIFICATE")) {
            certificates.add(factory.generateCertificate(new ByteArrayInputStream(block)));
        }
        return certificates;
    }

    /**
     * Decodes the blocks with {@code label}. Throws on a truncated block, so that a partially written chain is never
     * used.
     */
    private static List<byte[]> decodeBlocks(String text, String label) {
        return Pattern.compile("-----BEGIN " + label + "-----([^-]*)(-----END " + label + "-----)?")
                .matcher(text)
                .results()
                .map(block -> {
                    if (block.group(2) == null) {
                        throw new IllegalArgumentException("a PEM " + label + " block has no END line");
                    }
                    return Base64.getMimeDecoder().decode(block.group(1));
                })
                .toList();
    }

    /** Returns an in-memory JKS store. Unlike PKCS12, JKS accepts any password and has no expensive key derivation. */
    private static KeyStore newEmptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}
