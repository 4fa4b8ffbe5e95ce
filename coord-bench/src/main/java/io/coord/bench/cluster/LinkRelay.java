package io.coord.bench.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Forwards TCP connections with a fixed delay, and at a bandwidth that can change. Each direction of each connection has the
 * whole bandwidth. Reading continues while earlier bytes are delayed, so the delay alone does not limit the throughput.
 */
final class LinkRelay implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;

    /** How far a late thread may catch up, so that scheduling delays do not lower the bandwidth. */
    private static final long MAX_BURST_NANOS = 20_000_000;

    private static final int MAX_QUEUED_CHUNKS = 1024;

    /** An empty {@code bytes} array marks the end of the stream. */
    private record Chunk(byte[] bytes, long dueNanos) {}

    private final ServerSocket serverSocket;
    private final InetSocketAddress target;
    private final long delayNanos;
    private volatile long bitsPerSecond = Long.MAX_VALUE;
    private final ExecutorService executor = Executors.newCachedThreadPool();

    private LinkRelay(ServerSocket serverSocket, InetSocketAddress target, Duration delay) {
        this.serverSocket = serverSocket;
        this.target = target;
        this.delayNanos = delay.toNanos();
    }

    static LinkRelay start(InetSocketAddress address, InetSocketAddress target, Duration delay) throws IOException {
        LinkRelay relay = new LinkRelay(new ServerSocket(address.getPort(), 0, address.getAddress()), target, delay);
        relay.executor.submit(relay::acceptConnections);
        return relay;
    }

    void setBandwidth(long bitsPerSecond) {
        this.bitsPerSecond = bitsPerSecond;
    }

    InetSocketAddress getAddress() {
        return (InetSocketAddress) serverSocket.getLocalSocketAddress();
    }

    @Override
    public void close() throws IOException {
        serverSocket.close();
        executor.shutdownNow();
    }

    /** Accepts connections until closing the server socket causes an exception. */
    private Void acceptConnections() throws IOException {
        while (true) {
            Socket clientSocket = serverSocket.accept();
            executor.submit(() -> relayConnection(clientSocket));
        }
    }

    /** Forwards both directions. A failure on either socket closes both, so that both members detect it. */
    private Void relayConnection(Socket clientSocket) throws Exception {
        try (clientSocket;
                Socket targetSocket = new Socket(target.getAddress(), target.getPort())) {
            Future<Void> reverseDirection = executor.submit(() -> forwardBytes(targetSocket, clientSocket));
            executor.submit(() -> forwardBytes(clientSocket, targetSocket)).get();
            return reverseDirection.get();
        }
    }

    private Void forwardBytes(Socket source, Socket destination) throws IOException, InterruptedException {
        BlockingQueue<Chunk> queue = new ArrayBlockingQueue<>(MAX_QUEUED_CHUNKS);
        Future<Void> reader = executor.submit(() -> readChunks(source, queue));
        try (destination) {
            destination.setTcpNoDelay(true);
            while (true) {
                Chunk chunk = queue.take();
                parkUntil(chunk.dueNanos());
                if (chunk.bytes().length == 0) {
                    return null;
                }
                destination.getOutputStream().write(chunk.bytes());
            }
        } finally {
            reader.cancel(true);
        }
    }

    private Void readChunks(Socket source, BlockingQueue<Chunk> queue) throws IOException, InterruptedException {
        byte[] buffer = new byte[CHUNK_BYTES];
        long transmittedAtNanos = System.nanoTime();
        try {
            for (int length; (length = source.getInputStream().read(buffer)) > 0; ) {
                transmittedAtNanos = Math.max(transmittedAtNanos, System.nanoTime() - MAX_BURST_NANOS)
                        + TimeUnit.SECONDS.toNanos((long) length * Byte.SIZE) / bitsPerSecond;
                parkUntil(transmittedAtNanos);
                queue.put(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + delayNanos));
            }
            return null;
        } finally {
            queue.put(new Chunk(new byte[0], System.nanoTime() + delayNanos));
        }
    }

    private static void parkUntil(long deadlineNanos) {
        while (deadlineNanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(deadlineNanos - System.nanoTime());
        }
    }
}
