package io.coord.server.internal.security;

import java.net.InetAddress;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/**
 * The transport-level attributes of a client.
 *
 * @param address the client's IP address
 * @param certificate the client certificate that TLS has validated, or null if the client presented none
 */
public record ClientEndpoint(InetAddress address, @Nullable X509Certificate certificate) {
    /** The endpoint of an in-process session. */
    public static final ClientEndpoint IN_PROCESS = new ClientEndpoint(InetAddress.getLoopbackAddress(), null);

    /** Returns the IP address as text, without an IPv6 zone id. */
    String getHostAddress() {
        String hostAddress = address.getHostAddress();
        int zoneIndex = hostAddress.indexOf('%');
        return zoneIndex < 0 ? hostAddress : hostAddress.substring(0, zoneIndex);
    }
}
