package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;

/** One side of a peer connection on a blocking socket, scripted by a test. */
final class RawPeer {
    static final int TIMEOUT_MILLIS = 20_000;
    static final byte[] NONCE = new byte[HandshakeMessage.NONCE_BYTES];

    private final Socket socket;
    private final DataInputStream in;

    RawPeer(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
    }

    RawPeer writeBytes(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    RawPeer sendMessage(HandshakeMessage message) throws IOException {
        return writeBytes(message.toFrame());
    }

    <T extends HandshakeMessage> T expectMessage(Class<T> messageType) throws IOException, PeerProtocolException {
        return messageType.cast(HandshakeMessage.decode(in.readNBytes(in.readInt())));
    }

    /** Reads the acceptor's hello and sends the initiator's, without a shared secret. */
    RawPeer exchangeHellos(ConnectionType connectionType, int initiatorId, int acceptorId)
            throws IOException, PeerProtocolException {
        expectMessage(AcceptorHello.class);
        return sendMessage(new InitiatorHello(connectionType, initiatorId, acceptorId, false, NONCE));
    }

    /** Performs the whole handshake as the acceptor, without a shared secret. */
    RawPeer acceptHandshakeAs(int acceptorId) throws IOException, PeerProtocolException {
        sendMessage(new AcceptorHello(acceptorId, false, NONCE)).expectMessage(InitiatorHello.class);
        sendMessage(new Accept(false)).expectMessage(AcceptAck.class);
        return this;
    }

    /** Waits for the remote side to close the connection, and returns the bytes received until then. */
    byte[] readToEnd() throws IOException {
        ByteArrayOutputStream remainingBytes = new ByteArrayOutputStream();
        try {
            in.transferTo(remainingBytes);
        } catch (SocketException connectionReset) {
            close();
        }
        return remainingBytes.toByteArray();
    }

    void close() throws IOException {
        socket.close();
    }
}
