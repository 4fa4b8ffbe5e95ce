package io.coord.server.internal.security;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.text.TextEscaper;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;

/** GSSAPI (Kerberos). Accepting tickets requires only the service's keys, so the login is never renewed. */
final class GssapiMechanism implements SaslMechanism {
    private final Subject subject = new Subject();
    private final String serviceName;
    private final KerberosNameMapper nameMapper;

    /** Logs in with the JAAS {@code section}, which may block on the KDC. */
    GssapiMechanism(ServerConfig config, Configuration jaasConfig, String section) {
        try {
            new LoginContext(section, subject, null, jaasConfig).login();
            KerberosPrincipal principal = subject.getPrincipals(KerberosPrincipal.class).stream()
                    .findFirst()
                    .orElseThrow(() -> new LoginException("the login produced no Kerberos principal"));
            serviceName = principal.getName().split("[/@]", -1)[0];
            nameMapper = new KerberosNameMapper(config, getDefaultRealm());
            newServer().dispose();
        } catch (LoginException | SaslException e) {
            throw new CoordException(
                    TextEscaper.escapeNonPrintable("cannot log in to Kerberos with the JAAS section " + section
                            + "; check its keyTab, principal and storeKey=true: " + e.getMessage()),
                    e);
        }
    }

    @Override
    public SaslServer newServer() throws SaslException {
        // With a null server name, the SASL server uses the logged-in principal, whatever its host and realm.
        return runAsService(() -> Sasl.createSaslServer("GSSAPI", serviceName, null, null, this::handleCallbacks));
    }

    @Override
    public byte @Nullable [] evaluateResponse(SaslServer server, byte[] token) throws SaslException {
        return runAsService(() -> server.evaluateResponse(token));
    }

    private void handleCallbacks(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof AuthorizeCallback authorizeCallback) {
                authorizeCallback.setAuthorized(true);
                authorizeCallback.setAuthorizedID(nameMapper.mapPrincipal(authorizeCallback.getAuthenticationID()));
            }
        }
    }

    private <T> T runAsService(Callable<T> action) throws SaslException {
        try {
            return Subject.callAs(subject, action);
        } catch (CompletionException e) {
            if (e.getCause() instanceof SaslException cause) {
                throw cause;
            }
            throw e;
        }
    }

    /** Returns the default realm from krb5.conf, or an empty string if there is none. */
    private static String getDefaultRealm() {
        try {
            return new KerberosPrincipal("any").getRealm();
        } catch (IllegalArgumentException e) {
            return "";
        }
    }
}
