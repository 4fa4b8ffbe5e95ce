package io.coord.server.internal.peer;

import io.coord.server.internal.security.CertificateHosts;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * Verifies that the peer's certificate, whose chain TLS has already validated, matches the configured host of the
 * claimed member id. The host is compared as configured, with no forward or reverse DNS lookup.
 */
final class CertificateAuthenticator implements PeerAuthenticator {
    private final SSLSession sslSession;
    private final String expectedHost;
    private boolean authenticated;

    CertificateAuthenticator(SSLSession sslSession, String expectedHost) {
        this.sslSession = sslSession;
        this.expectedHost = expectedHost;
    }

    @Override
    public void start() throws PeerProtocolException {
        List<String> certificateHosts;
        try {
            certificateHosts = CertificateHosts.of((X509Certificate) sslSession.getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException | CertificateParsingException | InvalidNameException e) {
            throw new PeerProtocolException("peer has no usable certificate: " + RateLimitedLogger.describeCause(e));
        }
        authenticated = certificateHosts.stream().anyMatch(name -> CertificateHosts.matches(name, expectedHost));
        if (!authenticated) {
            throw new PeerProtocolException(
                    "peer certificate is not for " + expectedHost + " but for " + certificateHosts);
        }
    }

    @Override
    public boolean isAuthenticated() {
        return authenticated;
    }
}
