package io.coord.server;

import java.net.InetAddress;
import java.util.Set;

/**
 * A custom authentication scheme, which clients use with {@code addAuthInfo(name, credentials)}. An ACL entry of this
 * scheme matches a client that has authenticated with exactly the entry's id. Register the same schemes on every
 * member.
 *
 * @see AuthenticationBuilder#scheme
 */
public interface AuthenticationScheme {
    /** Returns the scheme's name in ACLs and auth requests. It must differ from the names of the built-in schemes. */
    String name();

    /**
     * Verifies a client's credentials. This method must be thread-safe and may block; the client's later requests wait
     * until it returns.
     *
     * @param credentials the bytes that the client sent
     * @param clientAddress the client's IP address
     * @return the authenticated ids, such as a user and its groups, or an empty set to reject the credentials. Ids are
     *     stored and logged, so they must not contain secrets.
     * @throws Exception if the credentials cannot be verified at the moment; the client is disconnected and retries
     */
    Set<String> authenticate(byte[] credentials, InetAddress clientAddress) throws Exception;
}
