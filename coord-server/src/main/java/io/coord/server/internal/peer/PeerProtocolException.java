package io.coord.server.internal.peer;

/** Rejects the remote side of a connection. The message is a clause for the log: "peer has no shared secret". */
final class PeerProtocolException extends Exception {
    PeerProtocolException(String reason) {
        super(reason, null, false, false);
    }
}
