package io.coord.server.internal.peer;

import io.netty.handler.ssl.SslContext;
import java.util.function.Supplier;

/**
 * The settings for mutual TLS between members. The suppliers are called for each connection, so that certificates can
 * be reloaded; they run on the event loop and must not block.
 *
 * @param clientContext supplies the context for outbound connections
 * @param serverContext supplies the context for inbound connections; a client certificate is always required,
 *     regardless of the context's setting
 * @param hostnameVerification whether a peer's certificate must match the configured host of its claimed member id
 */
public record PeerTls(
        Supplier<SslContext> clientContext, Supplier<SslContext> serverContext, boolean hostnameVerification) {}
