package io.coord.server.internal.peer;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a configured host and port. A host name is looked up again on each request, but concurrent requests share
 * one lookup, so a slow name occupies at most one resolver thread.
 */
final class PeerAddressResolver {
    /** Receives the result of {@link #resolve} on the event loop. */
    interface ResolveCallback {
        /** Called with the host's addresses, of which there is at least one. */
        void onResolved(List<InetSocketAddress> addresses);

        void onResolveFailed(Exception cause);
    }

    private final PeerTransportContext transportContext;
    private final String host;
    private final int port;
    private final @Nullable InetAddress literalAddress;
    private final NameResolver nameResolver;
    private final Queue<ResolveCallback> pendingCallbacks = new ArrayDeque<>();
    private boolean lookupInProgress;

    PeerAddressResolver(PeerTransportContext transportContext, InetSocketAddress address) {
        this(transportContext, address, transportContext.getSettings().nameResolver());
    }

    PeerAddressResolver(PeerTransportContext transportContext, InetSocketAddress address, NameResolver nameResolver) {
        this.transportContext = transportContext;
        this.nameResolver = nameResolver;
        host = address.getHostString();
        port = address.getPort();
        // Netty's parser would drop the zone id of a link-local address, so such a host goes to the name resolver.
        literalAddress = host.contains("%") ? null : NetUtil.createInetAddressFromIpAddressString(host);
    }

    String getHost() {
        return host;
    }

    boolean matchesAddress(InetSocketAddress address) {
        return host.equals(address.getHostString()) && port == address.getPort();
    }

    /** Calls {@code callback} synchronously if the host is an IP literal, and after the lookup if it is a name. */
    void resolve(ResolveCallback callback) {
        if (literalAddress != null) {
            callback.onResolved(List.of(new InetSocketAddress(literalAddress, port)));
            return;
        }
        pendingCallbacks.add(callback);
        if (!lookupInProgress) {
            lookupInProgress = true;
            try {
                transportContext.getBlockingExecutor().execute(this::lookUpHost);
            } catch (RejectedExecutionException e) {
                completeCallbacks(pendingCallback -> pendingCallback.onResolveFailed(e));
            }
        }
    }

    void removeCallback(ResolveCallback callback) {
        pendingCallbacks.remove(callback);
    }

    private void lookUpHost() {
        try {
            List<InetSocketAddress> addresses = Arrays.stream(nameResolver.resolve(host))
                    .map(address -> new InetSocketAddress(address, port))
                    .toList();
            if (addresses.isEmpty()) {
                throw new UnknownHostException(host + " has no address");
            }
            completeCallbacks(callback -> callback.onResolved(addresses));
        } catch (UnknownHostException | RuntimeException e) {
            completeCallbacks(callback -> callback.onResolveFailed(e));
        }
    }

    private void completeCallbacks(Consumer<ResolveCallback> completion) {
        transportContext.tryExecute(() -> {
            while (!pendingCallbacks.isEmpty()) {
                completion.accept(pendingCallbacks.remove());
            }
            lookupInProgress = false;
        });
    }

    @Override
    public String toString() {
        return NetUtil.toSocketAddressString(host, port);
    }
}
