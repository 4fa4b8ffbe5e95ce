package io.coord.server.internal.member;

import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;

/**
 * Receives the output of a {@link RequestProcessor}. It buffers all output, replies included, in order until
 * {@link #flush}.
 */
public interface ResponseSink {
    /** A client that has taken none of its queued output for this long has stopped reading. */
    long STALL_TIMEOUT_MILLIS = 5_000;

    /** Called when the session has been opened or resumed on this connection. */
    void onSessionBound(long sessionId, byte[] password, int timeoutMillis);

    /** Called if the session is unknown or has ended, or the password is wrong. The connection closes next. */
    void onSessionRejected();

    /** Called if the client exceeds a limit of the member. The connection closes next, so the client retries. */
    void onLimitExceeded(String reason);

    /** Called when a watch fires. */
    void onWatchEvent(EventType type, NodePath path, long zxid);

    /** Returns true if so much output is queued that producing more should be deferred where possible. */
    boolean isBacklogged();

    /** Returns true if the client is reading, but so slowly that further watch events would soon disconnect it. */
    boolean isLagging();

    /** Returns true if {@link #deferLargeReply} must be asked before a large reply is produced. */
    default boolean isShortOfMemory() {
        return false;
    }

    /** Returns true if a large reply must wait for memory. The sink then calls {@link RequestProcessor#resumeNextIteration}. */
    default boolean deferLargeReply() {
        return false;
    }

    /** Returns false while output should accumulate. The sink then calls {@link RequestProcessor#onOutputDrained}. */
    default boolean acceptsFlush() {
        return true;
    }

    /** Called when a processor that had stopped accepting requests may accept them again. */
    void resumeInput();

    /** Sends the buffered output to the client. */
    void flush();

    /** Called when the processor has closed. Unflushed output must never reach the client. */
    void onClosed();
}
