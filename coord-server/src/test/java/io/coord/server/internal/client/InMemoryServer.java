package io.coord.server.internal.client;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.MemberContext;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.storage.FileStorage;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import io.coord.zab.internal.storage.StorageExecutors;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A real standalone member and connection manager on the calling thread, with no socket or file and a fixed clock. */
final class InMemoryServer implements MemberContext, ClientService, AutoCloseable {
    final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
    final MemberServer member;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Storage storage;
    private final ClientConnectionManager connectionManager;
    private boolean wakeUpRequested;

    /** The client side of an in-memory socket. */
    final class InMemoryClient implements ClientSocket {
        final ByteBuf received = Unpooled.buffer();
        private final ServerConnection connection = connectionManager.accept(this);

        void write(byte[] bytes) {
            connection.onBytesReceived(allocator.buffer(bytes.length).writeBytes(bytes));
        }

        @Override
        public InetSocketAddress getRemoteAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
        }

        @Override
        public ByteBufAllocator getAllocator() {
            return allocator;
        }

        @Override
        public void send(List<ByteBuf> buffers, Runnable onSent) {
            buffers.forEach(received::writeBytes);
            buffers.forEach(ByteBuf::release);
            buffers.forEach(_ -> tasks.add(onSent));
        }

        @Override
        public void setReadEnabled(boolean enabled) {}

        @Override
        public void close() {}
    }

    InMemoryServer(ServerConfig config) throws StorageException {
        StorageExecutors executors = new StorageExecutors(tasks::add, tasks::add, tasks::add);
        StorageConfig storageConfig = StorageConfig.of(config.getDataDir()).withSegmentBytes(16 << 10);
        storage = FileStorage.open(storageConfig, new SimulatedDisk(1), executors, random, this::onFailure);
        member = new MemberServer(config, storage, this);
        connectionManager = new ClientConnectionManager(config, this, this::getMonotonicMillis);
        member.getReplica().start();
        runUntilIdle();
    }

    /** Runs event loop iterations until no work remains. */
    void runUntilIdle() {
        do {
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
            wakeUpRequested = false;
        } while (member.endIteration() || wakeUpRequested || !tasks.isEmpty());
    }

    @Override
    public void close() {
        connectionManager.closeAll();
        member.close();
        storage.close();
    }

    @Override
    public SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink) {
        return member.connect(parameters, responseSink);
    }

    @Override
    public boolean executeFourLetterCommand(String command, long argument, Consumer<String> callback) {
        if (command.equals("ruok")) {
            callback.accept("imok");
        }
        return command.equals("ruok");
    }

    @Override
    public void onFailure(Throwable cause) {
        throw new AssertionError("the member failed", cause);
    }

    @Override
    public void wakeUp() {
        wakeUpRequested = true;
    }

    @Override
    public RandomGenerator getRandom() {
        return random;
    }

    @Override
    public long getMonotonicMillis() {
        return 0;
    }

    @Override
    public long getWallClockMillis() {
        return 1;
    }

    @Override
    public void send(int peerId, ByteBuffer... parts) {}

    @Override
    public void resetLink(int peerId) {}

    @Override
    public void flushPeers() {}

    @Override
    public void onEndpointsChanged(MemberEndpoints endpoints) {}

    @Override
    public void onStatusChanged(ReplicaStatus status) {}
}
