package io.coord.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;

/** Forwards the connections of a free loopback port to one member. Bytes and closes pass only when the conditions allow. */
final class TcpRelay {
    private static final int CHUNK_BYTES = 16 << 10;
    private static final int MAX_QUEUED_CHUNKS = 1024;

    /** No bytes mean the end of the stream. */
    private record Chunk(byte[] bytes, long sentNanos) {}

    @FunctionalInterface
    private interface RelayTask {
        void run() throws IOException, InterruptedException;
    }

    private final InetSocketAddress memberAddress;
    private final LinkConditions conditions;
    private final ServerSocket listener;

    /** Interrupting a virtual thread also closes the socket on which it is blocked. */
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    TcpRelay(int memberPort, LinkConditions conditions) throws IOException {
        this.conditions = conditions;
        memberAddress = new InetSocketAddress(InetAddress.ofLiteral(ReservedPort.HOST), memberPort);
        listener = new ServerSocket(0, 0, memberAddress.getAddress());
        startTask(this::acceptConnections);
    }

    int getPort() {
        return listener.getLocalPort();
    }

    void close() {
        threads.shutdownNow();
        threads.close();
    }

    private void acceptConnections() throws IOException {
        try (listener) {
            while (true) {
                Socket client = listener.accept();
                if (startTask(() -> relayConnection(client)).isCancelled()) {
                    client.close();
                }
            }
        }
    }

    private void relayConnection(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket member = new Socket()) {
            conditions.awaitDelivery(System.nanoTime());
            member.connect(memberAddress);
            CountDownLatch directionEnded = new CountDownLatch(1);
            List<Future<?>> tasks = new ArrayList<>(startDirection(client, member, directionEnded));
            tasks.addAll(startDirection(member, client, directionEnded));
            directionEnded.await();
            tasks.forEach(task -> task.cancel(true));
        }
    }

    private List<Future<?>> startDirection(Socket source, Socket target, CountDownLatch ended) throws IOException {
        target.setTcpNoDelay(true);
        BlockingQueue<Chunk> chunks = new ArrayBlockingQueue<>(MAX_QUEUED_CHUNKS);
        return List.of(
                startTask(() -> readChunks(source, chunks)), startTask(() -> writeChunks(chunks, target, ended)));
    }

    private static void readChunks(Socket source, BlockingQueue<Chunk> chunks)
            throws IOException, InterruptedException {
        byte[] buffer = new byte[CHUNK_BYTES];
        try {
            InputStream in = source.getInputStream();
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                chunks.put(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime()));
            }
        } finally {
            chunks.put(new Chunk(new byte[0], System.nanoTime()));
        }
    }

    private void writeChunks(BlockingQueue<Chunk> chunks, Socket target, CountDownLatch ended)
            throws IOException, InterruptedException {
        try {
            Chunk chunk;
            do {
                chunk = chunks.take();
                conditions.awaitDelivery(chunk.sentNanos());
                target.getOutputStream().write(chunk.bytes());
            } while (chunk.bytes().length > 0);
        } finally {
            ended.countDown();
        }
    }

    /** Runs {@code task}, whose failure only means that its connection has ended. It is cancelled if the relay is closed. */
    private Future<?> startTask(RelayTask task) {
        FutureTask<?> future = new FutureTask<>(() -> {
            task.run();
            return true;
        });
        try {
            threads.execute(future);
        } catch (RejectedExecutionException _) {
            future.cancel(false);
        }
        return future;
    }
}
