package io.coord.bench.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** The client side of TLS on one non-blocking socket. */
final class TlsStream {
    /** State shared by the streams of one generator. Its buffer sizes depend on those of {@link GeneratorContext}. */
    static final class SharedState {
        private final SSLContext context;
        private final ByteBuffer in = ByteBuffer.allocate(GeneratorContext.MAX_REQUEST_BYTES / 2);
        private final ByteBuffer out = ByteBuffer.allocate(5 * GeneratorContext.MAX_REQUEST_BYTES);

        SharedState(SSLContext context) {
            this.context = context;
        }
    }

    private final SharedState shared;
    private final SocketChannel channel;
    private final SSLEngine engine;

    /** The bytes received so far of an incomplete TLS record. */
    private final ByteBuffer partialRecord;

    TlsStream(SharedState shared, SocketChannel channel) {
        this.shared = shared;
        this.channel = channel;
        engine = shared.context.createSSLEngine();
        engine.setUseClientMode(true);
        partialRecord =
                ByteBuffer.allocate(engine.getSession().getPacketBufferSize()).flip();
    }

    void beginHandshake() throws IOException {
        engine.beginHandshake();
        continueHandshake();
    }

    boolean isEstablished() {
        return engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING;
    }

    /** Encrypts all of {@code plaintext}. The result is valid until any stream of this generator is used again. */
    ByteBuffer encrypt(ByteBuffer plaintext) throws SSLException {
        ByteBuffer out = shared.out.clear();
        do {
            Status status = engine.wrap(plaintext, out).getStatus();
            if (status != Status.OK) {
                throw new SSLException("cannot encrypt: " + status);
            }
        } while (plaintext.hasRemaining());
        return out.flip();
    }

    /** Reads from the socket once. Returns the number of bytes decrypted, or -1 at the end of the stream. */
    int read(ByteBuffer plaintext) throws IOException {
        ByteBuffer in = shared.in.clear().put(partialRecord);
        if (channel.read(in) < 0) {
            return -1;
        }
        in.flip();
        while (in.hasRemaining()) {
            SSLEngineResult result = engine.unwrap(in, plaintext);
            if (result.getStatus() != Status.OK) {
                break;
            }
            if (result.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
                continueHandshake();
            }
        }
        partialRecord.clear().put(in).flip();
        return plaintext.position();
    }

    private void continueHandshake() throws IOException {
        while (true) {
            HandshakeStatus status = engine.getHandshakeStatus();
            if (status == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (status == HandshakeStatus.NEED_WRAP) {
                ByteBuffer message = encrypt(ByteBuffer.allocate(0));
                channel.write(message);
                if (message.hasRemaining()) {
                    throw new SSLException("TLS handshake message exceeds the socket send buffer by "
                            + message.remaining() + " bytes");
                }
            } else {
                return;
            }
        }
    }
}
