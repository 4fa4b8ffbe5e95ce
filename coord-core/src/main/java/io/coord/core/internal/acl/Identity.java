package io.coord.core.internal.acl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.table.HeapSizes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** A principal of a connection or ACL entry. A null scheme or id on the wire maps to the empty string. */
public record Identity(String scheme, String id) implements Comparable<Identity> {
    public static final String WORLD = "world";
    public static final String AUTH = "auth";
    public static final String DIGEST = "digest";
    public static final String IP = "ip";
    public static final String SASL = "sasl";
    public static final String X509 = "x509";

    public static final Identity ANYONE = new Identity(WORLD, "anyone");

    /** The super user, which passes every permission check. It is invalid in an ACL. */
    public static final Identity SUPER = new Identity("super", "");

    /** Returns the digest identity for the credentials {@code user:password}, using ZooKeeper's default, SHA-1. */
    public static Identity fromDigestCredentials(byte[] credentials) {
        return fromDigestCredentials(credentials, "SHA-1");
    }

    /**
     * Returns the digest identity for the credentials {@code user:password}.
     *
     * @throws IllegalArgumentException if {@code algorithm} is not an available {@link MessageDigest} algorithm
     */
    public static Identity fromDigestCredentials(byte[] credentials, String algorithm) {
        try {
            byte[] hash = MessageDigest.getInstance(algorithm).digest(credentials);
            String userName = substringBeforeColon(new String(credentials, UTF_8));
            return new Identity(DIGEST, userName + ":" + Base64.getEncoder().encodeToString(hash));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalArgumentException("unknown digest algorithm " + algorithm, e);
        }
    }

    /** Returns the id, without the password hash in the case of a digest identity. */
    public String getUserName() {
        return scheme.equals(DIGEST) ? substringBeforeColon(id) : id;
    }

    /** Returns this identity with the password hash, if any, replaced by {@code x}. */
    public Identity maskPasswordHash() {
        return scheme.equals(DIGEST) ? new Identity(DIGEST, getUserName() + ":x") : this;
    }

    long getSizeBytes() {
        return HeapSizes.getIdentityBytes(getCharacterCount());
    }

    public int getCharacterCount() {
        return scheme.length() + id.length();
    }

    private static String substringBeforeColon(String text) {
        int colonIndex = text.indexOf(':');
        return colonIndex < 0 ? text : text.substring(0, colonIndex);
    }

    @Override
    public int compareTo(Identity other) {
        int comparison = scheme.compareTo(other.scheme);
        return comparison != 0 ? comparison : id.compareTo(other.id);
    }
}
