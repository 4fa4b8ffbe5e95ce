package io.coord.server.internal.peer;

import java.net.InetAddress;
import java.net.UnknownHostException;

/**
 * Resolves a host name to addresses. It is called for every connect attempt, outside the event loop, and may block.
 *
 * <p>The default is {@link InetAddress#getAllByName}, which uses the JVM-wide DNS cache. That keeps successful lookups
 * for 30 seconds and failed ones for 10, unless the security properties {@code networkaddress.cache.ttl} and
 * {@code networkaddress.cache.negative.ttl} override it. A DNS change takes effect only after the cache entry expires.
 */
@FunctionalInterface
public interface NameResolver {
    /** Returns the addresses of {@code host}, in the order in which to try them. */
    InetAddress[] resolve(String host) throws UnknownHostException;
}
