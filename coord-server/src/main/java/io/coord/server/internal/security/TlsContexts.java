package io.coord.server.internal.security;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.TlsSettings;
import io.coord.server.internal.text.TextEscaper;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilder;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.PKIXRevocationChecker;
import java.security.cert.PKIXRevocationChecker.Option;
import java.security.cert.X509CertSelector;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The current TLS contexts for one group of TLS settings. A reload applies to new connections only. */
public final class TlsContexts {
    private static final Logger LOG = LoggerFactory.getLogger(TlsContexts.class);

    /** Short, because a resumed TLS session skips certificate validation. */
    private static final long SESSION_RESUMPTION_TIMEOUT_SECONDS = 60;

    private record StoreFiles(KeyStoreFile keyStore, Optional<KeyStoreFile> trustStore) {}

    private record LoadedContexts(SslContext server, SslContext client, Instant expiry) {
        boolean hasExpired() {
            return expiry.isBefore(Instant.now());
        }
    }

    private final ServerConfig config;
    private final TlsSettings settings;
    private final ClientAuth clientAuth;
    private volatile LoadedContexts currentContexts;
    private StoreFiles lastReadStores;
    private String lastErrorMessage = "";

    /**
     * Reads the stores, which blocks.
     *
     * @throws CoordException if a store is unreadable or invalid
     */
    public TlsContexts(ServerConfig config, TlsSettings settings, ClientAuth clientAuth) {
        this.config = config;
        this.settings = settings;
        this.clientAuth = clientAuth;
        lastReadStores = readStores();
        currentContexts = loadContexts(lastReadStores);
        if (currentContexts.hasExpired()) {
            LOG.warn("The certificate in {} expired at {}", lastReadStores.keyStore, currentContexts.expiry);
        }
    }

    /** Returns the context for inbound connections. */
    public SslContext getServerContext() {
        return currentContexts.server;
    }

    /** Returns the context for outbound connections. */
    public SslContext getClientContext() {
        return currentContexts.client;
    }

    public boolean isReloadEnabled() {
        return config.get(settings.reload);
    }

    /**
     * Reloads the stores if they have changed, which blocks. It compares contents, because modification times and sizes
     * can miss a replaced symbolic link or two writes in quick succession.
     */
    public synchronized void reloadIfChanged() {
        try {
            StoreFiles stores = readStores();
            if (stores.equals(lastReadStores)) {
                return;
            }
            lastReadStores = stores;
            lastErrorMessage = "";
            LoadedContexts newContexts = loadContexts(stores);
            if (newContexts.hasExpired() && !currentContexts.hasExpired()) {
                throw stores.keyStore.file().createException("has a certificate that expired at " + newContexts.expiry);
            }
            currentContexts = newContexts;
            LOG.info(
                    "Reloaded the TLS stores; the certificate in {} is valid until {}",
                    stores.keyStore,
                    newContexts.expiry);
        } catch (CoordException e) {
            String errorMessage = String.valueOf(e.getMessage());
            if (!errorMessage.equals(lastErrorMessage)) {
                lastErrorMessage = errorMessage;
                LOG.warn("Cannot reload the TLS stores; keeping the current certificates: {}", errorMessage);
            }
        }
    }

    private StoreFiles readStores() {
        return new StoreFiles(
                KeyStoreFile.read(config, settings.keyStore).orElseThrow(),
                KeyStoreFile.read(config, settings.trustStore));
    }

    private LoadedContexts loadContexts(StoreFiles stores) {
        KeyStore keyStore = stores.keyStore.openKeyStore();
        try {
            KeyManagerFactory keyManagerFactory = KeyManagerFactory.getInstance("PKIX");
            keyManagerFactory.init(keyStore, stores.keyStore.password().toCharArray());
            SslContextBuilder serverBuilder =
                    SslContextBuilder.forServer(keyManagerFactory).clientAuth(clientAuth);
            SslContextBuilder clientBuilder = SslContextBuilder.forClient().keyManager(keyManagerFactory);
            if (stores.trustStore.isPresent()) {
                TrustManagerFactory trustManagerFactory =
                        newTrustManagerFactory(stores.trustStore.get().openTrustStore());
                serverBuilder.trustManager(trustManagerFactory);
                clientBuilder.trustManager(trustManagerFactory);
            }
            Instant expiry = stores.keyStore.getKeyCertificates(keyStore).stream()
                    .map(certificate -> certificate.getNotAfter().toInstant())
                    .max(Instant::compareTo)
                    .orElseThrow();
            return new LoadedContexts(buildContext(serverBuilder), buildContext(clientBuilder), expiry);
        } catch (GeneralSecurityException | SSLException | IllegalArgumentException e) {
            throw new CoordException(
                    TextEscaper.escapeNonPrintable("cannot set up TLS with " + stores.keyStore + ": " + e.getMessage()),
                    e);
        }
    }

    private TrustManagerFactory newTrustManagerFactory(KeyStore trustStore) throws GeneralSecurityException {
        PKIXBuilderParameters parameters = new PKIXBuilderParameters(trustStore, new X509CertSelector());
        boolean crlEnabled = config.get(settings.crl);
        boolean ocspEnabled = config.get(settings.ocsp);
        parameters.setRevocationEnabled(crlEnabled || ocspEnabled);
        if (crlEnabled || ocspEnabled) {
            // An explicit checker needs none of the JVM-wide properties that enable revocation checking.
            var checker =
                    (PKIXRevocationChecker) CertPathBuilder.getInstance("PKIX").getRevocationChecker();
            if (crlEnabled != ocspEnabled) {
                checker.setOptions(
                        crlEnabled ? Set.of(Option.PREFER_CRLS, Option.NO_FALLBACK) : Set.of(Option.NO_FALLBACK));
            }
            parameters.addCertPathChecker(checker);
        }
        TrustManagerFactory trustManagerFactory = TrustManagerFactory.getInstance("PKIX");
        trustManagerFactory.init(new CertPathTrustManagerParameters(parameters));
        return trustManagerFactory;
    }

    private SslContext buildContext(SslContextBuilder builder) throws SSLException, GeneralSecurityException {
        SslContext context = builder.sslProvider(SslProvider.JDK)
                .protocols(getProtocols())
                .ciphers(getCipherSuites())
                .sessionTimeout(SESSION_RESUMPTION_TIMEOUT_SECONDS)
                .build();
        // Protocol and cipher suite names are validated only when an engine is created.
        context.newEngine(ByteBufAllocator.DEFAULT);
        return context;
    }

    private List<String> getProtocols() {
        List<String> enabledProtocols = config.get(settings.enabledProtocols);
        if (!enabledProtocols.isEmpty()) {
            return enabledProtocols;
        }
        return config.get(settings.protocol).equals("TLSv1.2") ? List.of("TLSv1.2") : List.of("TLSv1.3", "TLSv1.2");
    }

    /** Returns the configured suites or the JDK's defaults. Without them, Netty would use its own shorter list. */
    private List<String> getCipherSuites() throws GeneralSecurityException {
        List<String> suites = config.get(settings.cipherSuites);
        if (!suites.isEmpty()) {
            return suites;
        }
        SSLContext jdkContext = SSLContext.getInstance("TLS");
        jdkContext.init(new KeyManager[0], new TrustManager[0], null);
        return List.of(jdkContext.getDefaultSSLParameters().getCipherSuites());
    }
}
