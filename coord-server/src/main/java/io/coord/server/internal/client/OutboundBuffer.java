package io.coord.server.internal.client;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.List;

/** Holds one client's outbound frames from their encoding until the socket has written them. */
final class OutboundBuffer {
    /** The output is backlogged while at least this many bytes are held. */
    private static final int HIGH_WATER_MARK_BYTES = 512 << 10;

    /** What the socket retains for a buffer besides its bytes: the buffer object, a queue entry, a promise and a listener. */
    private static final int BUFFER_OVERHEAD_BYTES = 320;

    /** With this many buffers unsent, further frames are packed into large buffers instead of taking one each. */
    private static final int MAX_UNSENT_BUFFERS = 16;

    private record UnsentBuffer(int sizeBytes, boolean shared) {}

    private final ClientSocket socket;
    private final Runnable onSent;
    private final Runnable onBufferSent = this::onBufferSent;
    private final FrameWriter writer;
    private final ArrayDeque<UnsentBuffer> unsentBuffers = new ArrayDeque<>(1);
    private long unsentBytes;
    private long unsentSharedBytes;

    /**
     * Creates an empty buffer.
     *
     * @param onSent runs each time the socket has written a buffer
     */
    OutboundBuffer(ClientSocket socket, Runnable onSent) {
        this.socket = socket;
        this.onSent = onSent;
        writer = new FrameWriter(socket.getAllocator());
    }

    FrameWriter getWriter() {
        return writer;
    }

    void flush() {
        if (writer.getBufferedBytes() == 0) {
            return;
        }
        List<ByteBuf> buffers = writer.drainBuffers();
        for (ByteBuf buffer : buffers) {
            UnsentBuffer unsent = new UnsentBuffer(buffer.readableBytes(), buffer.isReadOnly());
            unsentBuffers.add(unsent);
            addUnsentBytes(unsent, 1);
        }
        socket.send(buffers, onBufferSent);
    }

    void discardUnflushed() {
        writer.discard();
    }

    boolean acceptsFlush() {
        return unsentBuffers.size() < MAX_UNSENT_BUFFERS;
    }

    boolean isSending() {
        return !unsentBuffers.isEmpty();
    }

    boolean isBacklogged() {
        return writer.getBufferedBytes() + unsentBytes >= HIGH_WATER_MARK_BYTES;
    }

    /** Returns the memory that sending all output would free, without shared values. */
    long getOutputBytes() {
        return writer.getBufferedBytes() + unsentBytes - getSharedBytes();
    }

    /** Returns the size of the queued values that are shared with other connections. */
    long getSharedBytes() {
        return writer.getSharedBytes() + unsentSharedBytes;
    }

    /** Returns all memory that only this buffer holds. */
    long getMemoryBytes() {
        return writer.getMemoryBytes() + unsentBytes - getSharedBytes();
    }

    private void onBufferSent() {
        addUnsentBytes(unsentBuffers.remove(), -1);
        onSent.run();
    }

    private void addUnsentBytes(UnsentBuffer buffer, long sign) {
        unsentBytes += sign * (buffer.sizeBytes() + (long) BUFFER_OVERHEAD_BYTES);
        unsentSharedBytes += buffer.shared() ? sign * buffer.sizeBytes() : 0;
    }
}
