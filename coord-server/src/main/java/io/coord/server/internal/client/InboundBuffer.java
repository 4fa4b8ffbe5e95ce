package io.coord.server.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;

/** Buffers a client's unprocessed bytes. It grows with the bytes received, never with a declared frame length. */
final class InboundBuffer {
    private final ByteBufAllocator allocator;
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;

    InboundBuffer(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** Takes ownership of {@code bytes}. If nothing else is buffered, frames are read from it without a copy. */
    void append(ByteBuf bytes) {
        if (buffer.isReadable()) {
            if (buffer.maxWritableBytes() < bytes.readableBytes()) {
                copyToNewBuffer();
            }
            buffer.writeBytes(bytes);
            bytes.release();
        } else {
            replaceBuffer(bytes);
        }
    }

    boolean hasFrameLength() {
        return buffer.readableBytes() >= Integer.BYTES;
    }

    /** Returns the length that the next frame declares. */
    int peekFrameLength() {
        return buffer.getInt(buffer.readerIndex());
    }

    /** Returns the long that follows a four-letter command, which occupies the position of the frame length. */
    long peekCommandArgument() {
        return buffer.getLong(buffer.readerIndex() + Integer.BYTES);
    }

    boolean hasFrame(int frameLength) {
        return buffer.readableBytes() - Integer.BYTES >= frameLength;
    }

    /** Consumes the next frame. The reader is valid until the next call to this buffer. */
    FrameReader readFrame(int frameLength) {
        int startIndex = buffer.readerIndex() + Integer.BYTES;
        buffer.readerIndex(startIndex + frameLength);
        return new FrameReader(buffer, startIndex, frameLength);
    }

    int getReadableBytes() {
        return buffer.readableBytes();
    }

    int getMemoryBytes() {
        return buffer.capacity();
    }

    /** Releases the memory of consumed bytes, so that a short remainder does not retain a large buffer. */
    void compact() {
        if (!buffer.isReadable()) {
            clear();
        } else if (buffer.readableBytes() < buffer.capacity() / 4 || buffer.readerIndex() > buffer.readableBytes()) {
            copyToNewBuffer();
        }
    }

    void clear() {
        replaceBuffer(Unpooled.EMPTY_BUFFER);
    }

    private void copyToNewBuffer() {
        replaceBuffer(allocator.buffer(buffer.readableBytes()).writeBytes(buffer));
    }

    private void replaceBuffer(ByteBuf newBuffer) {
        buffer.release();
        buffer = newBuffer;
    }
}
