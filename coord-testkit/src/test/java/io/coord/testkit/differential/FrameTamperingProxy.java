package io.coord.testkit.differential;

import io.coord.testkit.wire.WireClient;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/** Makes a correct server appear faulty by modifying or dropping the frames that it sends. */
final class FrameTamperingProxy {
    private final ExecutorService executor = Executors.newCachedThreadPool();
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
    private final ServerUnderTest server;
    private final Predicate<ByteBuffer> frameFilter;

    private FrameTamperingProxy(ServerUnderTest server, Predicate<ByteBuffer> frameFilter) throws IOException {
        this.server = server;
        this.frameFilter = frameFilter;
    }

    /**
     * Starts a proxy in front of {@code server}.
     *
     * @param frameFilter may modify a frame in place, and returns true to forward it
     */
    static ServerUnderTest start(ServerUnderTest server, Predicate<ByteBuffer> frameFilter) {
        try {
            var proxy = new FrameTamperingProxy(server, frameFilter);
            proxy.executor.submit(proxy::acceptUntilClosed);
            return new ServerUnderTest("127.0.0.1:" + proxy.listener.getLocalPort(), proxy::stop);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Void acceptUntilClosed() throws IOException {
        while (true) {
            Socket client = listener.accept();
            client.setTcpNoDelay(true);
            WireClient upstream = WireClient.open(server.address());
            executor.submit(() -> forwardRequests(client, upstream));
            executor.submit(() -> forwardReplies(upstream, client));
        }
    }

    private static Void forwardRequests(Socket client, WireClient upstream) throws IOException {
        try (upstream) {
            var in = new DataInputStream(client.getInputStream());
            while (true) {
                upstream.sendFrame(in.readNBytes(in.readInt()));
            }
        }
    }

    private boolean forwardReplies(WireClient upstream, Socket client) throws IOException {
        try (var out = new DataOutputStream(client.getOutputStream())) {
            for (Optional<byte[]> payload = upstream.readPayload();
                    payload.isPresent();
                    payload = upstream.readPayload()) {
                if (frameFilter.test(ByteBuffer.wrap(payload.get()))) {
                    out.writeInt(payload.get().length);
                    out.write(payload.get());
                }
            }
            return true;
        }
    }

    private void stop() {
        try (server;
                listener) {
            executor.shutdown();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
