package io.coord.server.internal.peer;

/** One method of verifying that the remote side of a connection is the member that it claims to be. */
interface PeerAuthenticator {
    /** Starts authentication. Called once both hello messages have been exchanged. */
    void start() throws PeerProtocolException;

    /** Verifies a {@code proof} received from the peer. */
    default void verifyProof(byte[] proof) throws PeerProtocolException {}

    boolean isAuthenticated();

    /** Releases the resources that {@link #start} acquired. */
    default void close() {}
}
