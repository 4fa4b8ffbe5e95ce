package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** A socket whose sends complete only when {@link #drain} is called. */
final class FakeSocket implements ClientSocket {
    boolean closed;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
    private final StringBuilder output = new StringBuilder();
    private final List<Runnable> sendCallbacks = new ArrayList<>();

    /** Completes the pending sends, and returns all output so far as text. */
    String drain() {
        sendCallbacks.forEach(Runnable::run);
        sendCallbacks.clear();
        return output.toString();
    }

    long getAllocatedBytes() {
        return allocator.metric().usedHeapMemory() + allocator.metric().usedDirectMemory();
    }

    ByteBuf newBuffer(byte[] bytes) {
        return allocator.buffer(bytes.length).writeBytes(bytes);
    }

    @Override
    public InetSocketAddress getRemoteAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 50_000);
    }

    @Override
    public ByteBufAllocator getAllocator() {
        return allocator;
    }

    @Override
    public void send(List<ByteBuf> buffers, Runnable onSent) {
        for (ByteBuf buffer : buffers) {
            output.append(buffer.toString(UTF_8));
            buffer.release();
            sendCallbacks.add(onSent);
        }
    }

    @Override
    public void setReadEnabled(boolean enabled) {}

    @Override
    public void close() {
        closed = true;
    }
}
