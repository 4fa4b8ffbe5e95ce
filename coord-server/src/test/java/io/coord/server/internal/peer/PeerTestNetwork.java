package io.coord.server.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.read.ListAppender;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.DefaultChannelPipeline;
import io.netty.channel.EventLoopGroup;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/**
 * Creates members and scripted sockets on the loopback interface. After each test it verifies that the
 * {@link PeerListener} contract was not violated, and that no buffer or thread has leaked.
 */
final class PeerTestNetwork implements BeforeEachCallback, AfterEachCallback {
    static final int MAX_FRAME_BYTES = 24 << 20;

    /** Longer than any test waits, so that no observed behavior is caused by the link timeout. */
    static final Duration LONG_TIMEOUT = Duration.ofMinutes(5);

    static final Duration SHORT_TIMEOUT = Duration.ofMillis(300);

    final List<String> logLines = new CopyOnWriteArrayList<>();
    NettyTransport transport = NettyTransport.detect();

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ExecutorService blockingExecutor = Executors.newCachedThreadPool(this::newThread);
    private final List<EventLoopGroup> eventLoopGroups = new ArrayList<>();
    private final List<PeerTestMember> members = new ArrayList<>();
    private final List<Closeable> sockets = new ArrayList<>();
    private final Logger logger = (Logger) LoggerFactory.getLogger(PeerTransport.class);
    private final Logger unhandledLogger = (Logger) LoggerFactory.getLogger(DefaultChannelPipeline.class);
    private final ListAppender<ILoggingEvent> unhandledEvents = new ListAppender<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            logLines.add(event.getFormattedMessage());
        }
    };

    static PeerSettings newSettings(int id) {
        return PeerSettings.of(id, MAX_FRAME_BYTES, LONG_TIMEOUT);
    }

    static InetSocketAddress toLoopbackAddress(int port) {
        return InetSocketAddress.createUnresolved("127.0.0.1", port);
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(20));
    }

    PeerTestMember createMember(PeerSettings settings) {
        EventLoopGroup group = transport.newEventLoopGroup(1, this::newThread);
        eventLoopGroups.add(group);
        PeerTestMember member = new PeerTestMember(
                new PeerTransportContext(settings, transport, group.next(), blockingExecutor, allocator));
        members.add(member);
        return member;
    }

    PeerTestMember startMember(PeerSettings settings) {
        return createMember(settings).listen(0);
    }

    PeerTestMember startMember(int id) {
        return startMember(newSettings(id));
    }

    static void configurePeers(PeerTestMember... members) {
        for (PeerTestMember member : members) {
            member.setPeers(members);
        }
    }

    /** Opens a server socket on which connections are established but get no response until the test accepts them. */
    ServerSocket openServerSocket() throws IOException {
        return openServerSocket("127.0.0.1", 0);
    }

    ServerSocket openServerSocket(String host, int port) throws IOException {
        ServerSocket serverSocket = new ServerSocket(port, 256, InetAddress.getByName(host));
        sockets.add(serverSocket);
        serverSocket.setSoTimeout(RawPeer.TIMEOUT_MILLIS);
        return serverSocket;
    }

    RawPeer acceptConnection(ServerSocket serverSocket) throws IOException {
        return wrapSocket(serverSocket.accept());
    }

    RawPeer connectTo(PeerTestMember member) throws IOException {
        return wrapSocket(new Socket(member.address.getHostString(), member.address.getPort()));
    }

    private RawPeer wrapSocket(Socket socket) throws IOException {
        sockets.add(socket);
        return new RawPeer(socket);
    }

    void awaitLog(String... expectedSubstrings) {
        await().untilAsserted(() ->
                assertThat(logLines).anySatisfy(line -> assertThat(line).contains(expectedSubstrings)));
    }

    private Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "peer-test");
        threads.add(thread);
        return thread;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        unhandledEvents.start();
        unhandledLogger.addAppender(unhandledEvents);
        appender.start();
        logger.setLevel(ch.qos.logback.classic.Level.INFO);
        logger.setAdditive(false);
        logger.addAppender(appender);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        try {
            members.forEach(PeerTestMember::close);
            // Check before the event loops stop, because their shutdown would close any leaked channel.
            await().untilAsserted(() -> assertThat(allocator.metric().usedDirectMemory()
                            + allocator.metric().usedHeapMemory())
                    .as("bytes in unreleased buffers")
                    .isZero());
        } finally {
            for (Closeable socket : sockets) {
                socket.close();
            }
            blockingExecutor.shutdownNow();
            eventLoopGroups.forEach(group -> group.shutdownGracefully(0, 5, TimeUnit.SECONDS));
            unhandledLogger.detachAppender(unhandledEvents);
            logger.detachAppender(appender);
            logger.setAdditive(true);
            logger.setLevel(null);
        }
        await().until(() -> threads.stream().noneMatch(Thread::isAlive));
        assertThat(unhandledEvents.list)
                .as("events that reached the tail of a pipeline")
                .isEmpty();
        assertThat(members).flatMap(member -> member.contractViolations).isEmpty();
    }
}
