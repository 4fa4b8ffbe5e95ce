package io.coord.zab.internal.api;

import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * The network, clock and randomness that the application provides to a replica. Methods are called on the event loop,
 * and must neither block nor call back into the replica.
 */
public interface ReplicaContext {
    /**
     * Sends {@code buffers} to {@code peerId} as one frame, or drops them if there is no link. They are heap buffers
     * whose bytes never change afterwards; ownership of the buffer objects passes to the application.
     */
    void send(int peerId, ByteBuffer... buffers);

    /** Closes the link to {@code peerId}. The application later calls {@code Replica.onLinkDown} and reconnects. */
    void resetLink(int peerId);

    /** Returns the time with which a leader timestamps commands. No protocol timer depends on it. */
    long getWallClockMillis();

    /** Returns the generator for election delays and ensemble ids. */
    RandomGenerator getRandom();

    /** Schedules a call of {@code Replica.endIteration}. */
    void wakeUp();
}
