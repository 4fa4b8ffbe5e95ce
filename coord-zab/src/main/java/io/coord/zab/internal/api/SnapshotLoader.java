package io.coord.zab.internal.api;

import java.io.IOException;

/** Builds a new state from the chunks of a {@link SnapshotWriter}. A loader may be discarded at any point. */
public interface SnapshotLoader {
    /** Loads the next chunk, with the boundaries that it was written with. Runs off the event loop. */
    void loadChunk(byte[] chunk) throws IOException;

    /** Completes the state after the last chunk. Runs off the event loop. */
    void finish() throws IOException;

    /** Replaces the state machine's state with the loaded one, which includes {@code zxid}. Runs on the event loop. */
    void install(long zxid);
}
