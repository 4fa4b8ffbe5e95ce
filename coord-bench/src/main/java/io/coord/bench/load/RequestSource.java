package io.coord.bench.load;

import java.nio.ByteBuffer;

/** Produces each session's next request. Called once per operation, so it must not allocate. */
@FunctionalInterface
public interface RequestSource {
    /**
     * Appends one request frame; the session fills in its xid.
     *
     * @param session the session's index in its generator
     * @param sequence how many requests that session has sent before
     */
    void appendRequest(ByteBuffer out, int session, int sequence);
}
