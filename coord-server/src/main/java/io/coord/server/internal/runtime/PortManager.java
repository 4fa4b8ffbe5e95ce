package io.coord.server.internal.runtime;

import static java.util.Objects.requireNonNullElse;

import io.coord.server.CoordException;
import io.coord.server.internal.client.netty.ClientAcceptor;
import io.coord.server.internal.client.netty.ClientTls;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.server.internal.peer.PeerTransport;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Manages a server's client port, TLS client port and peer port. Each is bound only if it is configured. */
final class PortManager {
    /** The delay between attempts to bind a port that a membership change has assigned to this member. */
    private static final long BIND_RETRY_MILLIS = 500;

    /** How long startup waits for this member's host name to resolve, before it continues without the peer port. */
    private static final long RESOLVE_TIMEOUT_MILLIS = 2_000;

    private static final Logger LOG = LoggerFactory.getLogger(ServerRuntime.class);

    private final ServerConfig config;
    private final ServerThreads threads;
    private final ClientAcceptor acceptor;
    private final Optional<ClientTls> unifiedTls;
    private final Optional<ClientTls> secureTls;
    private final PeerTransport peerTransport;

    /** The peer addresses that are bound or being bound. After startup, only the event loop uses it. */
    private final Set<InetSocketAddress> peerAddresses = new HashSet<>();

    private volatile Optional<InetSocketAddress> clientAddress = Optional.empty();
    private volatile @Nullable Channel clientChannel;
    private volatile @Nullable String connectString;
    private volatile @Nullable BoundPort securePort;
    private boolean closed;

    PortManager(
            ServerConfig config,
            SecurityContext security,
            NettyTransport transport,
            ServerThreads threads,
            MemberEventLoop memberLoop) {
        this.config = config;
        this.threads = threads;
        acceptor = new ClientAcceptor(
                transport, threads.getEventLoop(), threads.getIoGroup(), memberLoop.getConnectionManager());
        unifiedTls = security.newClientTls(threads, false);
        secureTls = security.newClientTls(threads, true);
        peerTransport = memberLoop.getPeerTransport();
        memberLoop.setEndpointsListener(this::onEndpointsChanged);
    }

    /**
     * Binds the ports at startup.
     *
     * @param onLateFailure is called if the peer port's host name resolves late, and the bind then fails
     */
    void bindPorts(MemberEndpoints endpoints, Consumer<Throwable> onLateFailure) {
        clientAddress = endpoints.clientListenAddress();
        clientAddress.ifPresent(this::bindClientPort);
        config.getSecurity().getSecureClientAddress().ifPresent(address -> securePort = bindPort(address, secureTls));
        bindPeerPortAtStartup(endpoints.peerListenAddresses(), onLateFailure);
    }

    String getConnectString() {
        String result = connectString;
        if (result == null && securePort != null) {
            return getSecureConnectString();
        }
        if (result == null) {
            throw new IllegalStateException("this server has no client port; set clientAddress on its builder");
        }
        return result;
    }

    String getSecureConnectString() {
        BoundPort boundPort = securePort;
        if (boundPort == null && unifiedTls.isEmpty()) {
            throw new IllegalStateException("this server has no TLS port; set secureClientAddress on its builder");
        }
        return boundPort == null ? getConnectString() : boundPort.connectString();
    }

    /** Returns the bound TLS port if {@code secure}, otherwise the plaintext port; -1 if it is not bound. */
    int getClientPort(boolean secure) {
        Channel channel =
                secure ? Optional.ofNullable(securePort).map(BoundPort::channel).orElse(null) : clientChannel;
        return channel != null && channel.localAddress() instanceof InetSocketAddress boundAddress
                ? boundAddress.getPort()
                : -1;
    }

    synchronized void close() {
        closed = true;
        Optional.ofNullable(securePort)
                .ifPresent(boundPort -> boundPort.channel().close().awaitUninterruptibly());
        closeClientPort();
        peerTransport.close().join();
    }

    /**
     * Binds the peer port if the static config and the log agree on it. Otherwise either may be stale, so a bind
     * failure must not stop the server, and binding is left to {@link #updatePeerAddresses}.
     */
    private void bindPeerPortAtStartup(List<InetSocketAddress> targetAddresses, Consumer<Throwable> onLateFailure) {
        if (targetAddresses.size() != 1) {
            return;
        }
        peerAddresses.addAll(targetAddresses);
        CompletableFuture<InetSocketAddress> bindFuture = peerTransport.listen(targetAddresses.getFirst());
        try {
            bindFuture.get(RESOLVE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw toCoordException(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CoordException("startup was interrupted while binding the peer port", e);
        } catch (TimeoutException _) {
            onBindFailure(bindFuture, cause -> onLateFailure.accept(toCoordException(cause)));
        }
    }

    /** Rebinds the ports whose address changed. Runs on the event loop. Accepted connections stay open. */
    private void onEndpointsChanged(MemberEndpoints endpoints) {
        updatePeerAddresses(endpoints.peerListenAddresses());
        Optional<InetSocketAddress> targetAddress = endpoints.clientListenAddress();
        if (targetAddress.isPresent() && !targetAddress.equals(clientAddress)) {
            clientAddress = targetAddress;
            bindWithRetry(
                    () -> CompletableFuture.runAsync(
                            () -> rebindClientPort(targetAddress.get()), threads.getLookupExecutor()),
                    true);
        }
    }

    private void updatePeerAddresses(List<InetSocketAddress> targetAddresses) {
        peerAddresses.stream()
                .filter(address -> !targetAddresses.contains(address))
                .forEach(peerTransport::stopListening);
        peerAddresses.retainAll(targetAddresses);
        for (InetSocketAddress address : targetAddresses) {
            if (peerAddresses.add(address)) {
                bindWithRetry(
                        () -> peerAddresses.contains(address)
                                ? peerTransport.listen(address)
                                : CompletableFuture.completedFuture(address),
                        true);
            }
        }
    }

    /**
     * Calls {@code bindAttempt} on the event loop until its future does not fail. An attempt must succeed without
     * binding once its address is no longer assigned to this member.
     */
    private void bindWithRetry(Supplier<CompletableFuture<?>> bindAttempt, boolean firstAttempt) {
        onBindFailure(bindAttempt.get(), cause -> {
            if (firstAttempt) {
                LOG.warn("Member {} {}. Retrying every {} ms", config.getId(), cause.getMessage(), BIND_RETRY_MILLIS);
            }
            threads.getEventLoop()
                    .schedule(() -> bindWithRetry(bindAttempt, false), BIND_RETRY_MILLIS, TimeUnit.MILLISECONDS);
        });
    }

    /** Passes the cause to {@code handler} if {@code bindFuture} fails. Cancellation is not a failure. */
    private static void onBindFailure(CompletableFuture<?> bindFuture, Consumer<Throwable> handler) {
        bindFuture.whenComplete((_, failure) -> {
            switch (failure) {
                case null -> {}
                case CancellationException _ -> {}
                case CompletionException wrapper -> handler.accept(requireNonNullElse(wrapper.getCause(), wrapper));
                default -> handler.accept(failure);
            }
        });
    }

    private static CoordException toCoordException(Throwable cause) {
        return new CoordException(String.valueOf(cause.getMessage()), cause);
    }

    private synchronized void rebindClientPort(InetSocketAddress address) {
        if (closed || !clientAddress.equals(Optional.of(address))) {
            return;
        }
        // Close first: the old and new addresses may overlap, or another member on this machine may need the old one.
        closeClientPort();
        bindClientPort(address);
        LOG.info("Member {} now listens for clients on {}", config.getId(), connectString);
    }

    private void closeClientPort() {
        Channel channel = clientChannel;
        if (channel != null) {
            channel.close().awaitUninterruptibly();
        }
    }

    private void bindClientPort(InetSocketAddress configuredAddress) {
        BoundPort boundPort = bindPort(configuredAddress, unifiedTls);
        clientChannel = boundPort.channel();
        connectString = boundPort.connectString();
    }

    private BoundPort bindPort(InetSocketAddress configuredAddress, Optional<ClientTls> tls) {
        int backlog = config.get(Settings.CLIENT_PORT_LISTEN_BACKLOG);
        return BoundPort.bind("clients", configuredAddress, address -> acceptor.listen(address, backlog, tls));
    }
}
