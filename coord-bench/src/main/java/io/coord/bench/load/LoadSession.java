package io.coord.bench.load;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.jspecify.annotations.Nullable;

/** A session on one connection. An out-of-order reply or an error reply causes a {@link ProtocolException}. */
final class LoadSession {
    /** The state needed to resume a session on a new connection. An id of 0 requests a new session. */
    record Credentials(long id, byte[] password) {
        static final Credentials NEW = new Credentials(0, new byte[16]);
    }

    private enum ConnectionPhase {
        TLS_HANDSHAKING,
        HANDSHAKING,
        OPEN,
        CLOSING,
        CLOSED
    }

    private static final int EVENT_XID = -1;
    private static final int PING_XID = -2;
    private static final int REPLY_HEADER_BYTES = 16;
    private static final byte[] PING_FRAME =
            RequestTemplate.encodeFrame(List.of(new RequestHeader(PING_XID, OpCode.ping)));
    private static final byte[] CLOSE_FRAME =
            RequestTemplate.encodeFrame(List.of(new RequestHeader(0, OpCode.closeSession)));

    private final int index;
    private final GeneratorContext context;
    private final SocketChannel channel;
    private final SelectionKey selectionKey;
    private final @Nullable TlsStream tls;
    private final FrameScanner scanner = new FrameScanner(this::onFrame);
    private Credentials credentials;
    private ConnectionPhase state = ConnectionPhase.HANDSHAKING;

    /** Bytes that the socket has not accepted yet. No new request is sent until they are written. */
    private ByteBuffer pendingOutput = ByteBuffer.allocate(0);

    /** Ring buffers for the requests in flight, indexed by sequence number. A request's xid is that number plus one. */
    private long[] sendTimesNanos = new long[1];

    private boolean[] isMulti = new boolean[1];
    private int sentCount;
    private int replyCount;
    private long lastSendNanos;

    LoadSession(int index, Credentials credentials, GeneratorContext context, Selector selector) throws IOException {
        this.index = index;
        this.credentials = credentials;
        this.context = context;
        channel = SocketChannel.open().setOption(StandardSocketOptions.TCP_NODELAY, true);
        selectionKey = channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT);
        tls = context.tls == null ? null : new TlsStream(context.tls, channel);
    }

    void connect(List<InetSocketAddress> members) throws IOException {
        selectionKey.attach(this);
        context.pendingCount++;
        if (channel.connect(members.get(index % members.size()))) {
            onConnected();
        }
    }

    Credentials getCredentials() {
        return credentials;
    }

    /** Grows the ring buffers to hold {@code maxInFlight} requests. No request may be in flight. */
    void ensureInFlightCapacity(int maxInFlight) {
        if (maxInFlight > sendTimesNanos.length) {
            sendTimesNanos = new long[Integer.highestOneBit(maxInFlight - 1) * 2];
            isMulti = new boolean[sendTimesNanos.length];
        }
    }

    int getInFlightCount() {
        return sentCount - replyCount;
    }

    /** Sends up to {@code count} requests in one write, timed from {@code sendNanos}, and returns the number sent. */
    int sendRequests(RequestSource requestSource, int count, long sendNanos) throws IOException {
        if (count <= 0 || pendingOutput.hasRemaining()) {
            return 0;
        }
        ByteBuffer out = context.writeBuffer.clear();
        int appendedCount = 0;
        for (; appendedCount < count && out.remaining() > GeneratorContext.MAX_REQUEST_BYTES; appendedCount++) {
            int xidOffset = out.position() + Integer.BYTES;
            int slot = sentCount & (sendTimesNanos.length - 1);
            requestSource.appendRequest(out, index, sentCount);
            out.putInt(xidOffset, ++sentCount);
            sendTimesNanos[slot] = sendNanos;
            isMulti[slot] = out.getInt(xidOffset + Integer.BYTES) == OpCode.multi;
        }
        context.pendingCount += appendedCount;
        write(out.flip());
        return appendedCount;
    }

    void pingIfIdle() throws IOException {
        if (state == ConnectionPhase.OPEN
                && context.nowNanos - lastSendNanos > context.sessionTimeout.toNanos() / 4
                && !pendingOutput.hasRemaining()) {
            write(context.writeBuffer.clear().put(PING_FRAME).flip());
        }
    }

    /** Sends closeSession. No request may be in flight. */
    void sendCloseSession() throws IOException {
        if (state == ConnectionPhase.OPEN) {
            state = ConnectionPhase.CLOSING;
            sendRequests((out, _, _) -> out.put(CLOSE_FRAME), 1, context.nowNanos);
        }
    }

    /** Closes the connection without closing the session on the servers. */
    void disconnect() throws IOException {
        state = ConnectionPhase.CLOSED;
        channel.close();
    }

    /** Handles the ready operations of the selection key, with at most one read. */
    void onReady() throws IOException {
        int readyOps = selectionKey.readyOps();
        if ((readyOps & SelectionKey.OP_CONNECT) != 0 && channel.finishConnect()) {
            onConnected();
        }
        if ((readyOps & SelectionKey.OP_WRITE) != 0) {
            channel.write(pendingOutput);
            if (!pendingOutput.hasRemaining()) {
                selectionKey.interestOps(SelectionKey.OP_READ);
            }
        }
        if ((readyOps & SelectionKey.OP_READ) != 0) {
            read();
        }
    }

    private void onConnected() throws IOException {
        selectionKey.interestOps(SelectionKey.OP_READ);
        if (tls == null) {
            sendHandshake();
        } else {
            state = ConnectionPhase.TLS_HANDSHAKING;
            tls.beginHandshake();
        }
    }

    private void sendHandshake() throws IOException {
        state = ConnectionPhase.HANDSHAKING;
        int timeoutMillis = (int) context.sessionTimeout.toMillis();
        var handshake = new ConnectRequest(0, 0, timeoutMillis, credentials.id(), credentials.password(), false);
        write(ByteBuffer.wrap(RequestTemplate.encodeFrame(List.of(handshake))));
    }

    private void write(ByteBuffer plaintext) throws IOException {
        ByteBuffer bytes = tls == null ? plaintext : tls.encrypt(plaintext);
        lastSendNanos = context.nowNanos;
        channel.write(bytes);
        if (bytes.hasRemaining()) {
            if (pendingOutput.capacity() < bytes.remaining()) {
                pendingOutput = ByteBuffer.allocate(bytes.limit());
            }
            pendingOutput.clear().put(bytes).flip();
            selectionKey.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        }
    }

    private void read() throws IOException {
        int length = tls == null ? channel.read(context.readBuffer.clear()) : tls.read(context.readBuffer.clear());
        context.nowNanos = System.nanoTime();
        if (length >= 0) {
            scanner.scan(context.readBuffer, length);
            if (state == ConnectionPhase.TLS_HANDSHAKING && tls != null && tls.isEstablished()) {
                sendHandshake();
            }
        } else if (state == ConnectionPhase.CLOSING) {
            // Like the stock client, treat end of stream as the reply to closeSession.
            context.pendingCount--;
            disconnect();
        } else {
            throw new EOFException("the server at " + channel.getRemoteAddress() + " closed the connection");
        }
    }

    private void onFrame(ByteBuffer bytes, int offset, int length) throws IOException {
        if (length < (state == ConnectionPhase.HANDSHAKING ? FrameScanner.PREFIX_BYTES : REPLY_HEADER_BYTES)) {
            throw new ProtocolException("reply is too short: length=" + length);
        }
        if (state == ConnectionPhase.HANDSHAKING) {
            onHandshake(bytes, offset);
        } else {
            int xid = bytes.getInt(offset);
            int errorCode = bytes.getInt(offset + 12);
            if (errorCode != 0) {
                throw new ProtocolException("error " + errorCode + " in the reply to xid " + xid);
            } else if (xid == PING_XID) {
                return;
            } else if (xid == EVENT_XID) {
                context.eventCount++;
                context.eventListener.accept(context.nowNanos);
            } else {
                onReply(xid, bytes, offset + REPLY_HEADER_BYTES);
            }
        }
        context.lastProgressNanos = context.nowNanos;
    }

    private void onHandshake(ByteBuffer bytes, int offset) throws ProtocolException {
        if (bytes.getInt(offset + 4) <= 0) {
            throw new ProtocolException("session 0x" + Long.toHexString(credentials.id()) + " has expired");
        }
        credentials = new Credentials(bytes.getLong(offset + 8), new byte[16]);
        bytes.get(offset + 20, credentials.password());
        state = ConnectionPhase.OPEN;
        context.pendingCount--;
    }

    private void onReply(int xid, ByteBuffer bytes, int bodyOffset) throws IOException {
        if (replyCount == sentCount || xid != replyCount + 1) {
            throw new ProtocolException(
                    "unexpected reply xid " + xid + " after " + replyCount + " of " + sentCount + " replies");
        }
        int slot = replyCount++ & (sendTimesNanos.length - 1);
        // A failed multi has no error in its header; its results have the type of an error instead.
        if (isMulti[slot] && bytes.getInt(bodyOffset) == OpCode.error) {
            throw new ProtocolException("the multi with xid " + xid + " failed");
        }
        context.pendingCount--;
        if (state == ConnectionPhase.CLOSING) {
            disconnect();
        } else {
            context.replyListener.onReply(sendTimesNanos[slot], context.nowNanos);
        }
    }
}
