package io.coord.testkit.faults;

import io.coord.testkit.process.ProcessEnsemble;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Proxies each connection between two members over loopback, so that a test can partition them, or corrupt their traffic, without root privileges.
 */
final class PartitionProxy implements ProcessEnsemble.PeerPortMapper, AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private record BitFlip(String text, int offset) {}

    private final Map<List<Integer>, BitFlip> pendingBitFlips = new ConcurrentHashMap<>();
    private final ExecutorService executor = Executors.newCachedThreadPool();
    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private final Set<List<Integer>> blockedDirections = new HashSet<>();

    @Override
    public int mapPort(int fromId, int toId, int peerPort) throws IOException {
        ServerSocket listener = new ServerSocket(0, 0, LOOPBACK);
        sockets.add(listener);
        executor.submit(() -> {
            while (true) {
                Socket initiator = listener.accept();
                sockets.add(initiator);
                executor.submit(() -> proxyConnection(initiator, fromId, toId, peerPort));
            }
        });
        return listener.getLocalPort();
    }

    /**
     * Delays all data from {@code senderId} to {@code receiverId}, and the close of a connection, until
     * {@link #unblockAll}.
     */
    synchronized void blockDirection(int senderId, int receiverId) {
        blockedDirections.add(List.of(senderId, receiverId));
    }

    /** Flips a bit at {@code offset} from the next occurrence of {@code text} from {@code senderId} to {@code receiverId}. */
    void flipBitOnce(int senderId, int receiverId, String text, int offset) {
        pendingBitFlips.put(List.of(senderId, receiverId), new BitFlip(text, offset));
    }

    boolean hasPendingBitFlip() {
        return !pendingBitFlips.isEmpty();
    }

    synchronized void unblockAll() {
        blockedDirections.clear();
        notifyAll();
    }

    @Override
    public void close() throws IOException {
        executor.shutdownNow();
        for (Closeable socket : sockets) {
            socket.close();
        }
    }

    private Void proxyConnection(Socket initiator, int fromId, int toId, int peerPort) throws Exception {
        try (initiator) {
            awaitUnblocked(fromId, toId);
            try (Socket acceptor = new Socket(LOOPBACK, peerPort)) {
                executor.submit(() -> forwardBytes(acceptor, initiator, toId, fromId));
                return forwardBytes(initiator, acceptor, fromId, toId);
            }
        } finally {
            sockets.remove(initiator);
        }
    }

    private Void forwardBytes(Socket source, Socket sink, int senderId, int receiverId) throws Exception {
        try (sink) {
            sink.setTcpNoDelay(true);
            byte[] buffer = new byte[16 << 10];
            try {
                for (int byteCount; (byteCount = source.getInputStream().read(buffer)) >= 0; ) {
                    awaitUnblocked(senderId, receiverId);
                    applyBitFlip(List.of(senderId, receiverId), buffer, byteCount);
                    sink.getOutputStream().write(buffer, 0, byteCount);
                }
            } finally {
                awaitUnblocked(senderId, receiverId);
            }
        }
        return null;
    }

    private void applyBitFlip(List<Integer> direction, byte[] buffer, int byteCount) {
        BitFlip flip = pendingBitFlips.get(direction);
        int index =
                flip == null ? -1 : new String(buffer, 0, byteCount, StandardCharsets.ISO_8859_1).indexOf(flip.text());
        if (index >= 0 && pendingBitFlips.remove(direction, flip)) {
            buffer[index + flip.offset()] ^= 0x08;
        }
    }

    private synchronized void awaitUnblocked(int senderId, int receiverId) throws InterruptedException {
        while (blockedDirections.contains(List.of(senderId, receiverId))) {
            wait();
        }
    }
}
