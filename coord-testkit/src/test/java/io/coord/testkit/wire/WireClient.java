package io.coord.testkit.wire;

import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.WatcherEvent;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection that sends only what the caller passes, with no pings, retries or validation. A read times out
 * after 20 seconds. Not thread-safe, except that one thread may send while another reads.
 *
 * <pre>{@code
 * try (WireClient client = WireClient.connect(member.connectString())) {
 *     client.call(WireRequest.create("/a", CreateMode.PERSISTENT)).requireOk();
 *     Stat stat = client.call(WireRequest.exists("/a", true)).decodeBody(new ExistsResponse()).getStat();
 * }
 * }</pre>
 */
public final class WireClient implements AutoCloseable {
    private static final Duration DEFAULT_SESSION_TIMEOUT = Duration.ofSeconds(30);
    private static final int READ_TIMEOUT_MILLIS = 20_000;
    private static final int EVENT_XID = -1;

    private final Socket socket;
    private final DataInputStream in;
    private final List<Event> events = new ArrayList<>();
    private @Nullable ConnectResponse connectResponse;
    private int lastXid;
    private long lastZxid;

    private WireClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(READ_TIMEOUT_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Opens a socket to one {@code host:port} and sends nothing. */
    public static WireClient open(String address) {
        return open(address, null);
    }

    /** Opens a socket from {@code localAddress}, or from any address if that is null. */
    public static WireClient open(String address, @Nullable InetAddress localAddress) {
        URI serverUri = URI.create("tcp://" + address);
        try {
            return new WireClient(new Socket(serverUri.getHost(), serverUri.getPort(), localAddress, 0));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot connect to " + address, e);
        }
    }

    /** Opens a new session with a requested timeout of 30 seconds. */
    public static WireClient connect(String address) {
        return connect(address, DEFAULT_SESSION_TIMEOUT);
    }

    /** Opens a new session. */
    public static WireClient connect(String address, Duration sessionTimeout) {
        return establishSession(
                address, new ConnectRequest(0, 0, (int) sessionTimeout.toMillis(), 0, new byte[16], false));
    }

    /** Resumes this client's session on a new connection to {@code address}, without closing this connection. */
    public WireClient resumeSession(String address) {
        return establishSession(address, createResumeRequest());
    }

    /** Returns the handshake request that resumes this client's session. */
    public ConnectRequest createResumeRequest() {
        return new ConnectRequest(
                0,
                lastZxid,
                getConnectResponse().getTimeOut(),
                getSessionId(),
                getConnectResponse().getPasswd(),
                false);
    }

    private static WireClient establishSession(String address, ConnectRequest request) {
        WireClient client = open(address);
        Optional<ConnectResponse> response = client.performHandshake(request);
        if (response.isEmpty() || response.get().getTimeOut() <= 0) {
            client.close();
            throw new AssertionError(address
                    + (response.isEmpty() ? " closed the connection" : " replied that the session has expired"));
        }
        return client;
    }

    /** Sends a handshake and returns the reply, or empty if the server closes the connection. */
    public Optional<ConnectResponse> performHandshake(ConnectRequest request) {
        sendFrame(JuteRecords.encode(request));
        return readHandshake();
    }

    /** Reads the reply to a handshake, or returns empty if the server closes the connection. */
    public Optional<ConnectResponse> readHandshake() {
        // The trailing readOnly byte is optional and defaults to false.
        connectResponse = readPayload()
                .map(payload -> JuteRecords.decode(Arrays.copyOf(payload, payload.length + 1), new ConnectResponse()))
                .orElse(null);
        return Optional.ofNullable(connectResponse);
    }

    /** Returns the server's reply to the handshake. */
    public ConnectResponse getConnectResponse() {
        return Objects.requireNonNull(connectResponse, "No handshake has completed");
    }

    public long getSessionId() {
        return getConnectResponse().getSessionId();
    }

    /**
     * Returns the zxid of the last reply. Like the ZooKeeper client, it ignores replies with a reserved xid, such as
     * pings.
     */
    public long getLastZxid() {
        return lastZxid;
    }

    /** Sends requests in one write without waiting for replies, and returns the xid of the last. */
    public int send(WireRequest... requests) {
        var bytes = new ByteArrayOutputStream();
        int xid = 0;
        for (WireRequest request : requests) {
            xid = allocateXid(request.opcode());
            bytes.writeBytes(encodeFrame(JuteRecords.encode(new RequestHeader(xid, request.opcode())), request.body()));
        }
        sendRaw(bytes.toByteArray());
        return xid;
    }

    private int allocateXid(int opcode) {
        return switch (opcode) {
            case OpCode.ping -> -2;
            case OpCode.auth -> -4;
            case OpCode.setWatches, OpCode.setWatches2 -> -8;
            default -> ++lastXid;
        };
    }

    /** Sends {@code payload} with a length prefix. */
    public void sendFrame(byte[] payload) {
        sendRaw(encodeFrame(new byte[0], payload));
    }

    private static byte[] encodeFrame(byte[] header, byte[] body) {
        int length = header.length + body.length;
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .put(header)
                .put(body)
                .array();
    }

    /** Sends {@code bytes} without framing. If the server has closed the connection, the next read reports it. */
    public void sendRaw(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (SocketException closedByServer) {
            return;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Sends {@code request} and returns the next reply. Preceding watch events are buffered for {@link #drainEvents}.
     */
    public Reply call(WireRequest request) {
        send(request);
        return readReply();
    }

    /** Returns the next reply. Preceding watch events are buffered for {@link #drainEvents}. */
    public Reply readReply() {
        return tryReadReply().orElseThrow(() -> new AssertionError("The server closed the connection"));
    }

    /** Returns the next reply like {@link #readReply}, or empty if the server closes the connection. */
    public Optional<Reply> tryReadReply() {
        Optional<ServerFrame> frame = readFrame();
        while (frame.orElse(null) instanceof Event event) {
            events.add(event);
            frame = readFrame();
        }
        return frame.map(Reply.class::cast);
    }

    /** Removes and returns the watch events that were buffered while reading replies. */
    public List<Event> drainEvents() {
        List<Event> drainedEvents = List.copyOf(events);
        events.clear();
        return drainedEvents;
    }

    /** Waits for the server to close the connection, and returns the frames that it sent first. */
    public List<ServerFrame> readUntilClosed() {
        List<ServerFrame> frames = new ArrayList<>();
        for (Optional<ServerFrame> frame = readFrame(); frame.isPresent(); frame = readFrame()) {
            frames.add(frame.get());
        }
        return frames;
    }

    /** Returns the next reply or watch event in wire order, or empty if the server closes the connection. */
    public Optional<ServerFrame> readFrame() {
        return readPayload().map(this::parseFrame);
    }

    private ServerFrame parseFrame(byte[] payload) {
        var bytes = new ByteArrayInputStream(payload);
        ReplyHeader header = JuteRecords.read(bytes, new ReplyHeader());
        if (header.getXid() == EVENT_XID) {
            WatcherEvent event = JuteRecords.read(bytes, new WatcherEvent());
            return new Event(header.getZxid(), EventType.fromInt(event.getType()), event.getState(), event.getPath());
        }
        if (header.getXid() > 0 && header.getZxid() > 0) {
            lastZxid = header.getZxid();
        }
        return new Reply(header.getXid(), header.getZxid(), Code.get(header.getErr()), bytes.readAllBytes());
    }

    /** Returns the next frame without its length prefix, or empty if the server closes the connection. */
    public Optional<byte[]> readPayload() {
        try {
            byte[] payload = new byte[in.readInt()];
            in.readFully(payload);
            return Optional.of(payload);
        } catch (EOFException | SocketException closedByServer) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closes the socket. The session remains open until it times out. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
