package io.coord.server.internal.simulation;

import io.coord.server.internal.client.ClientSocket;
import io.coord.server.internal.client.ServerConnection;
import io.coord.zab.internal.simulation.Scheduler;
import io.coord.zab.internal.simulation.SimulatedThread;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A TCP connection from a client to a server. It is ordered and lossless, but can stall, fragment its input and close.
 */
final class SimulatedSocket implements ClientSocket {
    /** Receives the events of the client's end. */
    interface ClientHandler {
        /**
         * Handles frames from the server.
         *
         * @param delayMicros the time since the server sent {@code frames}
         */
        void onFramesReceived(ByteBuffer frames, long delayMicros);

        void onClosed();
    }

    private final Scheduler scheduler;
    private final SimulatedServer server;
    private final InetSocketAddress address;
    private final ClientHandler clientHandler;
    private final SimulatedThread toServer;
    private final SimulatedThread toClient;
    private ServerConnection serverConnection;
    private Runnable resumeReading;
    private int pendingFlushCount;
    private boolean closed;

    SimulatedSocket(
            Scheduler scheduler, SimulatedServer server, InetAddress clientAddress, ClientHandler clientHandler) {
        this.scheduler = scheduler;
        this.server = server;
        this.clientHandler = clientHandler;
        address = new InetSocketAddress(clientAddress, 50_000);
        toServer = new SimulatedThread(scheduler, () -> scheduler.randomBetween(20, 300));
        toClient = new SimulatedThread(scheduler, () -> scheduler.randomBetween(20, 300));
        deliverToServer(() -> serverConnection = server.connectionManager.accept(this));
    }

    /** Sends the client's bytes, sometimes in two fragments. */
    void write(byte[] bytes) {
        int splitIndex = scheduler.randomBoolean(0.1) ? (int) scheduler.randomBetween(1, bytes.length - 1) : 0;
        if (splitIndex > 0) {
            deliverToServer(() -> serverConnection.onBytesReceived(
                    getAllocator().buffer(splitIndex).writeBytes(bytes, 0, splitIndex)));
        }
        int remainingBytes = bytes.length - splitIndex;
        deliverToServer(() -> serverConnection.onBytesReceived(
                getAllocator().buffer(remainingBytes).writeBytes(bytes, splitIndex, remainingBytes)));
    }

    /** Closes the client's end. The server sees the close only if {@code notifyServer} is true. */
    void closeFromClient(boolean notifyServer) {
        toClient.kill();
        if (notifyServer) {
            deliverToServer(() -> serverConnection.abort());
        }
    }

    /** Suspends delivery to the client until the returned action is run. */
    Runnable stallReading() {
        return toClient.suspend();
    }

    /** Suspends delivery to the server until the returned action is run. */
    Runnable stallWriting() {
        return toServer.suspend();
    }

    @Override
    public InetSocketAddress getRemoteAddress() {
        return address;
    }

    @Override
    public ByteBufAllocator getAllocator() {
        return server.getAllocator();
    }

    @Override
    public void send(List<ByteBuf> buffers, Runnable onSent) {
        int length = 0;
        for (ByteBuf buffer : buffers) {
            length += buffer.readableBytes();
        }
        ByteBuffer frames = ByteBuffer.allocate(length);
        for (ByteBuf buffer : buffers) {
            frames.put(buffer.nioBuffer());
            buffer.release();
        }
        frames.flip();
        long sendMicros = scheduler.getTimeMicros();
        if (toClient.isRunning() && pendingFlushCount == 0) {
            toClient.execute(() -> clientHandler.onFramesReceived(frames, scheduler.getTimeMicros() - sendMicros));
            buffers.forEach(_ -> onSent.run());
            return;
        }
        pendingFlushCount++;
        toClient.execute(() -> {
            if (!closed) {
                server.executeSocketEvent(() -> {
                    pendingFlushCount--;
                    buffers.forEach(_ -> onSent.run());
                });
                clientHandler.onFramesReceived(frames, scheduler.getTimeMicros() - sendMicros);
            }
        });
    }

    @Override
    public void setReadEnabled(boolean reading) {
        if (reading) {
            resumeReading.run();
        } else {
            resumeReading = toServer.suspend();
        }
    }

    @Override
    public void close() {
        closed = true;
        if (server.hasPower()) {
            toClient.execute(clientHandler::onClosed);
        }
    }

    private void deliverToServer(Runnable action) {
        toServer.execute(() -> server.executeSocketEvent(action));
    }
}
