package io.coord.testkit.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import org.apache.zookeeper.data.Id;

/** Digest identities, for ACLs and for the super digest setting. */
public final class DigestIdentities {
    /** The zoo.cfg key that names the super user. */
    public static final String SUPER_DIGEST_KEY = "DigestAuthenticationProvider.superDigest";

    public static final String SUPER_CREDENTIALS = "super:secret";
    public static final String SUPER_DIGEST = createDigestId(SUPER_CREDENTIALS).getId();

    private DigestIdentities() {}

    /** Returns the digest identity for {@code credentials} of the form {@code user:password}. */
    public static Id createDigestId(String credentials) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-1").digest(credentials.getBytes(UTF_8));
            return new Id(
                    "digest",
                    credentials.split(":", 2)[0] + ":" + Base64.getEncoder().encodeToString(hash));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
