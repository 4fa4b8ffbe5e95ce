package io.coord.server.internal.peer;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A message of the peer handshake. Each is one frame: magic, version, type code, fields. */
sealed interface HandshakeMessage {
    int MAGIC = 0x434f5244; // "CORD"

    /** The layout of the handshake. The version of the link is negotiated in each {@link HelloNonce}. */
    short VERSION = 1;

    int MAX_BYTES = 128;

    /** The frame limit of a {@link ConnectionType#JOIN} connection, which carries member lists. */
    int MAX_JOIN_BYTES = 256 << 10;

    int NONCE_BYTES = 16;

    /** The reason for a connection. The ordinal is sent on the wire: do not reorder the constants. */
    enum ConnectionType {
        /** The member with the lower id offers this connection as the link. */
        LINK,
        /** The member with the higher id asks the acceptor to connect to it. */
        CONNECT_REQUEST,
        /**
         * The member with the higher id delivers a nonce, which the acceptor echoes on its {@link #LINK} connection.
         */
        CHALLENGE,
        /** A member that the acceptor may not know yet asks to be admitted. It does not know the acceptor's id. */
        JOIN
    }

    /** The initiator's first message. */
    @SuppressWarnings("EnumOrdinal")
    record InitiatorHello(
            ConnectionType connectionType, int initiatorId, int acceptorId, boolean hasSecret, byte[] nonce)
            implements HandshakeMessage {
        private static final byte TYPE_CODE = 1;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE)
                    .put((byte) connectionType.ordinal())
                    .putInt(initiatorId)
                    .putInt(acceptorId);
            out.put(encodeBoolean(hasSecret)).put(nonce);
        }
    }

    /**
     * The acceptor's first message. Sent without waiting for the initiator's, so that both sides can log a mismatch.
     */
    record AcceptorHello(int acceptorId, boolean hasSecret, byte[] nonce) implements HandshakeMessage {
        private static final byte TYPE_CODE = 2;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE).putInt(acceptorId).put(encodeBoolean(hasSecret)).put(nonce);
        }
    }

    /** A proof of identity for a {@link PeerAuthenticator}: an HMAC or an echoed nonce. */
    record AuthResponse(byte[] proof) implements HandshakeMessage {
        private static final byte TYPE_CODE = 3;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE).put(proof);
        }
    }

    /** Sent by the acceptor once the initiator is authenticated, with whether it already has a link to that member. */
    record Accept(boolean alreadyLinked) implements HandshakeMessage {
        private static final byte TYPE_CODE = 4;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE).put(encodeBoolean(alreadyLinked));
        }
    }

    /** Sent by the initiator once it has made this connection the link. */
    record AcceptAck() implements HandshakeMessage {
        private static final byte TYPE_CODE = 5;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE);
        }
    }

    /** The joiner's {@code server.N} line, which follows the {@link Accept}, or the acceptor's reply to it. */
    record JoinPayload(byte[] bytes) implements HandshakeMessage {
        private static final byte TYPE_CODE = 6;

        @Override
        public void writeTo(ByteBuffer out) {
            out.put(TYPE_CODE).put(bytes);
        }
    }

    /** Writes the type code and the fields to {@code out}. */
    void writeTo(ByteBuffer out);

    /** Returns the encoded frame, including its length prefix. */
    default byte[] toFrame() {
        ByteBuffer out = ByteBuffer.allocate(
                Integer.BYTES + MAX_BYTES + (this instanceof JoinPayload join ? join.bytes().length : 0));
        writeTo(out.position(Integer.BYTES).putInt(MAGIC).putShort(VERSION));
        out.putInt(0, out.position() - Integer.BYTES);
        return Arrays.copyOf(out.array(), out.position());
    }

    /** Decodes a frame without its length prefix. {@code content} is untrusted and may be arbitrary bytes. */
    static HandshakeMessage decode(byte[] content) throws PeerProtocolException {
        ByteBuffer in = ByteBuffer.wrap(content);
        try {
            if (in.getInt() != MAGIC) {
                throw new PeerProtocolException("peer does not use coord's peer protocol");
            }
            short version = in.getShort();
            if (version != VERSION) {
                throw new PeerProtocolException(
                        "unsupported peer protocol version " + version + ", expected " + VERSION);
            }
            HandshakeMessage message = readFields(in);
            if (in.hasRemaining()) {
                throw newMalformedMessageException();
            }
            return message;
        } catch (BufferUnderflowException e) {
            throw newMalformedMessageException();
        }
    }

    private static HandshakeMessage readFields(ByteBuffer in) throws PeerProtocolException {
        return switch (in.get()) {
            case InitiatorHello.TYPE_CODE ->
                new InitiatorHello(
                        readConnectionType(in), in.getInt(), in.getInt(), in.get() != 0, readBytes(in, NONCE_BYTES));
            case AcceptorHello.TYPE_CODE -> new AcceptorHello(in.getInt(), in.get() != 0, readBytes(in, NONCE_BYTES));
            case AuthResponse.TYPE_CODE -> new AuthResponse(readBytes(in, in.remaining()));
            case Accept.TYPE_CODE -> new Accept(in.get() != 0);
            case AcceptAck.TYPE_CODE -> new AcceptAck();
            case JoinPayload.TYPE_CODE -> new JoinPayload(readBytes(in, in.remaining()));
            default -> throw newMalformedMessageException();
        };
    }

    private static ConnectionType readConnectionType(ByteBuffer in) throws PeerProtocolException {
        int ordinal = Byte.toUnsignedInt(in.get());
        if (ordinal >= ConnectionType.values().length) {
            throw newMalformedMessageException();
        }
        return ConnectionType.values()[ordinal];
    }

    private static byte[] readBytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static byte encodeBoolean(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static PeerProtocolException newMalformedMessageException() {
        return new PeerProtocolException("peer sent a malformed handshake message");
    }
}
