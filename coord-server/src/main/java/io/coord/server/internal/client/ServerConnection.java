package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.security.ClientEndpoint;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The server side of one client socket, from its first bytes until it closes. */
public final class ServerConnection {
    /** A normal connect request has 45 bytes. */
    private static final int MAX_CONNECT_REQUEST_BYTES = 1024;

    /** How many bytes are buffered while a frame is deferred, so that the client's pings and its close are detected. */
    private static final int READ_AHEAD_BYTES = 64 << 10;

    private final ClientConnectionManager connectionManager;
    private final ClientMemoryManager memoryManager;
    private final ClientSocket socket;
    private final InetAddress address;
    private final long acceptedAtMillis;
    private final InboundBuffer inboundBuffer;
    private final OutboundBuffer outboundBuffer;

    private @Nullable RequestProcessor processor;
    private @Nullable ConnectionAuthHandler authHandler;
    private @Nullable RequestHandler requestHandler;
    private boolean readOnlyFlagPresent;
    private boolean readOnly;
    private boolean readEnabled = true;
    private boolean decodingPaused;
    private boolean backlogReported;
    private boolean closing;
    private boolean closed;
    private long memoryBytes;
    private long outputBytes;
    private long lastSendProgressMillis;
    private boolean flushDeferred;
    private int timeoutMillis;
    private ConnectionStats stats = new ConnectionStats();

    ServerConnection(ClientConnectionManager connectionManager, ClientSocket socket) {
        this.connectionManager = connectionManager;
        this.socket = socket;
        memoryManager = connectionManager.getMemoryManager();
        address = socket.getRemoteAddress().getAddress();
        acceptedAtMillis = connectionManager.getCachedTimeMillis();
        inboundBuffer = new InboundBuffer(socket.getAllocator());
        outboundBuffer = new OutboundBuffer(socket, this::onSent);
    }

    /** Processes {@code bytes} from the client, and takes ownership of the buffer. */
    public void onBytesReceived(ByteBuf bytes) {
        if (closing) {
            bytes.release();
            return;
        }
        connectionManager.refreshClock();
        inboundBuffer.append(bytes);
        if (processor != null) {
            processor.touchSession();
        }
        decodeFrames();
    }

    /** Handles a half-close by the client. One that sent a four-letter command still gets the response. */
    public void onInputShutdown() {
        if (!closing) {
            abort();
        }
    }

    /** Closes the socket at once, or cleans up after the client has closed it. */
    public void abort() {
        if (closed) {
            return;
        }
        closed = true;
        stopServing();
        if (processor != null) {
            processor.abort();
        }
        if (authHandler != null) {
            authHandler.close();
        }
        connectionManager.removeConnection(this);
        memoryManager.removeConnection(this, memoryBytes, outputBytes);
        socket.close();
    }

    @Override
    public String toString() {
        String sessionSuffix =
                processor == null ? "" : " (session 0x" + Long.toHexString(processor.getSessionId()) + ")";
        return address.getHostAddress() + ":" + socket.getRemoteAddress().getPort() + sessionSuffix;
    }

    InetAddress getAddress() {
        return address;
    }

    /** Records statistics for the reply that was just written. */
    void recordReply(int opCode, int xid, long zxid, long receivedAtMillis) {
        long latencyMillis = connectionManager.getCachedTimeMillis() - receivedAtMillis;
        stats.recordReply(opCode, xid, zxid, connectionManager.getCachedTimeMillis(), latencyMillis);
        connectionManager
                .getStats()
                .recordReply(opCode, latencyMillis, getFrameWriter().getLastFrameLength());
    }

    void recordAuthFailure() {
        connectionManager.getStats().failedAuthentications++;
    }

    void resetStats() {
        stats = new ConnectionStats();
    }

    ConnectionInfo getInfo() {
        return new ConnectionInfo(
                socket.getRemoteAddress(),
                socket.isSecure(),
                readEnabled,
                processor == null ? 0 : processor.getPendingRequestCount(),
                stats.packetsReceived,
                stats.packetsSent,
                processor == null || timeoutMillis == 0 ? 0 : processor.getSessionId(),
                timeoutMillis,
                acceptedAtMillis,
                OpCode.getShortName(stats.lastOpCode),
                stats.lastXid,
                stats.lastZxid,
                stats.lastReplyAtMillis,
                stats.latency.getSummary());
    }

    /** Returns the memory that this connection holds, including the values that it shares with others. */
    long getQueuedBytes() {
        return memoryBytes + outboundBuffer.getSharedBytes();
    }

    boolean hasStoppedReading() {
        return outboundBuffer.isSending()
                && connectionManager.getCachedTimeMillis() - lastSendProgressMillis > ResponseSink.STALL_TIMEOUT_MILLIS;
    }

    /** Retries the read whose reply had to wait for memory. */
    void onMemoryAvailable() {
        if (processor != null) {
            processor.resumeNextIteration();
        }
    }

    /** Returns the writer for outbound frames. Call {@link #onFrameWritten} after each frame. */
    FrameWriter getFrameWriter() {
        return outboundBuffer.getWriter();
    }

    void onFrameWritten() {
        connectionManager.getStats().packetsSent++;
        stats.packetsSent++;
        updateMemoryUsage();
    }

    /** Logs {@code reason}, and closes the connection after flushing its output. */
    public void reject(String reason) {
        connectionManager.logRejection(this, "Closed the connection", reason);
        if (processor != null) {
            inboundBuffer.clear();
            closing = true;
            processor.close();
        } else {
            abort();
        }
    }

    /** Stops decoding frames while credentials are verified. */
    void pauseDecoding() {
        decodingPaused = true;
    }

    /** Resumes decoding from the next event loop iteration. Returns false if the connection has closed meanwhile. */
    boolean resumeDecoding() {
        decodingPaused = false;
        if (closing || processor == null) {
            return false;
        }
        processor.onOutputDrained();
        return true;
    }

    private void decodeFrames() {
        boolean frameDeferred = false;
        while (!closing && inboundBuffer.hasFrameLength()) {
            int frameLength = inboundBuffer.peekFrameLength();
            if (!checkFrameLength(frameLength) || !inboundBuffer.hasFrame(frameLength)) {
                break;
            }
            if (processor != null && (decodingPaused || !processor.tryAccept(frameLength))) {
                frameDeferred = true;
                break;
            }
            connectionManager.getStats().packetsReceived++;
            stats.packetsReceived++;
            try {
                handleFrame(inboundBuffer.readFrame(frameLength));
            } catch (IOException e) {
                reject("a frame is malformed: " + e.getMessage());
            }
        }
        inboundBuffer.compact();
        setReadEnabled(!frameDeferred || inboundBuffer.getReadableBytes() < READ_AHEAD_BYTES);
        updateMemoryUsage();
    }

    /**
     * Returns true if {@code frameLength} is valid. Otherwise handles it as a four-letter command before the connect
     * request, and rejects the connection after it.
     */
    private boolean checkFrameLength(int frameLength) {
        int maxFrameLength = processor == null ? MAX_CONNECT_REQUEST_BYTES : connectionManager.getMaxRequestBytes();
        if (frameLength >= 0 && frameLength <= maxFrameLength) {
            return true;
        }
        if (processor == null) {
            handleFourLetterCommand(new String(
                    ByteBuffer.allocate(Integer.BYTES).putInt(frameLength).array(), ISO_8859_1));
        } else {
            reject("frameLength=" + frameLength + " is negative or exceeds jute.maxbuffer=" + maxFrameLength);
        }
        return false;
    }

    private void handleFourLetterCommand(String command) {
        boolean hasArgument = command.equals("stmk");
        if (hasArgument && !inboundBuffer.hasFrame(Long.BYTES)) {
            return;
        }
        if (connectionManager
                .getService()
                .executeFourLetterCommand(
                        command, hasArgument ? inboundBuffer.peekCommandArgument() : 0, this::sendTextAndClose)) {
            stopServing();
        } else {
            reject("its first bytes are neither a connect request nor a four-letter command");
        }
    }

    private void sendTextAndClose(String text) {
        if (!closed) {
            getFrameWriter().writeBytes(text.getBytes(UTF_8));
            flushOutput();
            closeWhenSent();
        }
    }

    private void handleFrame(FrameReader frame) throws IOException {
        if (requestHandler != null) {
            requestHandler.handleFrame(frame);
            return;
        }
        frame.readInt(); // The protocol version, which has only ever been 0.
        long lastZxidSeen = frame.readLong();
        int timeoutMillis = frame.readInt();
        long sessionId = frame.readLong();
        byte[] password = requireNonNullElse(frame.readBytes(), new byte[0]);
        readOnlyFlagPresent = frame.remaining() > 0;
        ClientEndpoint clientEndpoint = new ClientEndpoint(address, socket.getPeerCertificate());
        if (!connectionManager.getAuthenticator().isAddressPermitted(clientEndpoint)) {
            reject("its certificate does not match its address");
            return;
        }
        var identities = connectionManager.getAuthenticator().getConnectionIdentities(clientEndpoint);
        ConnectParameters parameters =
                new ConnectParameters(sessionId, password, timeoutMillis, lastZxidSeen, identities);
        RequestProcessor newProcessor = connectionManager.getService().connect(parameters, new SocketResponseSink());
        if (newProcessor == null && readOnlyFlagPresent && frame.readBoolean()) {
            readOnly = true;
            newProcessor = connectionManager.getService().connectReadOnly(parameters, new SocketResponseSink());
        }
        if (newProcessor == null) {
            abort();
        } else {
            processor = newProcessor;
            authHandler =
                    new ConnectionAuthHandler(connectionManager.getAuthenticator(), this, newProcessor, clientEndpoint);
            requestHandler = new RequestHandler(connectionManager, this, newProcessor, authHandler);
            connectionManager.clearDeadline(this);
            if (!socket.isSecure()) {
                // TLS encrypts a copy of each buffer as soon as it is flushed, so nothing would be shared.
                getFrameWriter().shareValues(memoryManager.getSharedValues());
            }
        }
    }

    private void flushOutput() {
        if (!outboundBuffer.isSending()) {
            lastSendProgressMillis = connectionManager.getCachedTimeMillis();
        }
        outboundBuffer.flush();
        updateMemoryUsage();
    }

    private void onSent() {
        lastSendProgressMillis = connectionManager.getCachedTimeMillis();
        if (closing && !outboundBuffer.isSending()) {
            abort();
        } else if (processor != null
                && ((backlogReported && !outboundBuffer.isBacklogged())
                        || (flushDeferred && outboundBuffer.acceptsFlush()))) {
            backlogReported &= outboundBuffer.isBacklogged();
            flushDeferred &= !outboundBuffer.acceptsFlush();
            processor.onOutputDrained();
        }
        updateMemoryUsage();
    }

    private void closeWhenSent() {
        stopServing();
        if (outboundBuffer.isSending() && !closed) {
            connectionManager.setDeadline(this);
            updateMemoryUsage();
        } else {
            abort();
        }
    }

    private void stopServing() {
        closing = true;
        inboundBuffer.clear();
        outboundBuffer.discardUnflushed();
    }

    private void setReadEnabled(boolean enabled) {
        if (readEnabled != enabled) {
            readEnabled = enabled;
            socket.setReadEnabled(enabled);
        }
    }

    /** Reports this connection's memory usage to the manager, which may close this connection or another. */
    private void updateMemoryUsage() {
        long newMemoryBytes = outboundBuffer.getMemoryBytes()
                + inboundBuffer.getMemoryBytes()
                + (processor == null ? 0 : processor.getDeferredBytes());
        long deltaBytes = newMemoryBytes - memoryBytes;
        long deltaOutputBytes = outboundBuffer.getOutputBytes() - outputBytes;
        if ((deltaBytes != 0 || deltaOutputBytes != 0) && !closed) {
            memoryBytes = newMemoryBytes;
            outputBytes += deltaOutputBytes;
            memoryManager.updateUsage(this, deltaBytes, deltaOutputBytes);
        }
    }

    private final class SocketResponseSink implements ResponseSink {
        @Override
        public void onSessionBound(long sessionId, byte[] password, int timeoutMillis) {
            ServerConnection.this.timeoutMillis = timeoutMillis;
            ReplyEncoder.writeConnectResponse(
                    getFrameWriter(), timeoutMillis, sessionId, password, readOnlyFlagPresent ? readOnly : null);
            onFrameWritten();
        }

        @Override
        public void onSessionRejected() {
            onSessionBound(0, new byte[Session.PASSWORD_BYTES], 0);
        }

        @Override
        public void onLimitExceeded(String reason) {
            connectionManager.logRejection(ServerConnection.this, "Closed the connection", reason);
        }

        @Override
        public void onWatchEvent(EventType type, NodePath path, long zxid) {
            ReplyEncoder.writeWatchEvent(getFrameWriter(), type, path, zxid);
            onFrameWritten();
        }

        @Override
        public boolean isBacklogged() {
            boolean backlogged = outboundBuffer.isBacklogged();
            backlogReported |= backlogged;
            return backlogged;
        }

        @Override
        public boolean isLagging() {
            return outboundBuffer.isBacklogged()
                    && memoryManager.isNearLimit(ServerConnection.this)
                    && !hasStoppedReading();
        }

        @Override
        public boolean isShortOfMemory() {
            return memoryManager.isShortOfMemory();
        }

        @Override
        public boolean deferLargeReply() {
            return memoryManager.deferLargeReply(ServerConnection.this);
        }

        @Override
        public boolean acceptsFlush() {
            flushDeferred = !outboundBuffer.acceptsFlush();
            return !flushDeferred;
        }

        @Override
        public void resumeInput() {
            decodeFrames();
        }

        @Override
        public void flush() {
            flushOutput();
        }

        @Override
        public void onClosed() {
            closeWhenSent();
        }
    }
}
