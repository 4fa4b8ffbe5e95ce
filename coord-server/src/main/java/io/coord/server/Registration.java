package io.coord.server;

/** A handle for a registered listener. */
public interface Registration extends AutoCloseable {
    /** Removes the listener. It still receives the events that were published before this call. */
    @Override
    void close();
}
