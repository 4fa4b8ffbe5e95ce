package io.coord.bench.load;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * Finds frame boundaries in one connection's byte stream without assembling the frames. Only a frame's prefix is read,
 * so all connections can share one read buffer and no reply body is copied.
 */
final class FrameScanner {
    /** Covers a handshake reply, and a reply header with the first result of a multi. */
    static final int PREFIX_BYTES = 36;

    /** Called for each frame after its last byte has arrived. */
    interface FrameListener {
        /**
         * Receives the frame's first {@link #PREFIX_BYTES}, or the entire frame if it is shorter, at {@code offset}.
         */
        void onFrame(ByteBuffer bytes, int offset, int length) throws IOException;
    }

    private final FrameListener listener;

    /** The length and prefix of a frame that spans reads. */
    private final ByteBuffer partialFrame = ByteBuffer.allocate(Integer.BYTES + PREFIX_BYTES);

    private long receivedBytes;

    FrameScanner(FrameListener listener) {
        this.listener = listener;
    }

    /** Scans the first {@code end} bytes of {@code in}. */
    void scan(ByteBuffer in, int end) throws IOException {
        int offset = 0;
        while (offset < end) {
            if (receivedBytes == 0 && end - offset >= Integer.BYTES) {
                int length = readLength(in, offset);
                if (length <= end - offset - Integer.BYTES) {
                    listener.onFrame(in, offset + Integer.BYTES, length);
                    offset += Integer.BYTES + length;
                    continue;
                }
            }
            offset += scanPartialFrame(in, offset, end - offset);
        }
    }

    private int scanPartialFrame(ByteBuffer in, int offset, int availableBytes) throws IOException {
        int consumedBytes = (int) Math.min(availableBytes, getExpectedBytes() - receivedBytes);
        if (receivedBytes < partialFrame.capacity()) {
            partialFrame.put((int) receivedBytes, in, offset, (int)
                    Math.min(consumedBytes, partialFrame.capacity() - receivedBytes));
        }
        receivedBytes += consumedBytes;
        if (receivedBytes == getExpectedBytes()) {
            receivedBytes = 0;
            listener.onFrame(partialFrame, Integer.BYTES, partialFrame.getInt(0));
        }
        return consumedBytes;
    }

    private long getExpectedBytes() throws IOException {
        return receivedBytes < Integer.BYTES ? Integer.BYTES : (long) Integer.BYTES + readLength(partialFrame, 0);
    }

    private static int readLength(ByteBuffer bytes, int offset) throws IOException {
        int length = bytes.getInt(offset);
        if (length < 0) {
            throw new ProtocolException("negative frame length " + length);
        }
        return length;
    }
}
