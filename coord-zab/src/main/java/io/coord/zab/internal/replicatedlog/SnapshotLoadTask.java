package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.SnapshotLoader;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.storage.SnapshotInfo;
import io.coord.zab.internal.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Loads the newest snapshot into a new state, off the event loop. */
final class SnapshotLoadTask {
    private final Storage storage;
    private final StateMachine stateMachine;
    private @Nullable SnapshotLoader loader;
    private long zxid;
    private boolean durable;
    private boolean loaded;

    /** Accessed only by the background executor once loading has started. */
    private long remainingBytes;

    SnapshotLoadTask(Storage storage, StateMachine stateMachine) {
        this.storage = storage;
        this.stateMachine = stateMachine;
    }

    void onSnapshotDurable() {
        durable = true;
    }

    long getZxid() {
        return zxid;
    }

    /**
     * Starts loading once the snapshot is durable. Returns the loader when it holds the complete state, otherwise null.
     */
    @Nullable
    SnapshotLoader poll(Runnable wakeUp) {
        if (durable && loader == null) {
            SnapshotInfo info = storage.getNewestSnapshot().orElseThrow();
            SnapshotLoader newLoader = stateMachine.createSnapshotLoader();
            loader = newLoader;
            zxid = info.zxid();
            remainingBytes = info.sizeBytes();
            if (remainingBytes == 0) {
                loadChunk(newLoader, ByteBuffer.allocate(0));
            }
            storage.loadSnapshot(
                    chunk -> {
                        if (chunk.hasRemaining()) {
                            loadChunk(newLoader, chunk);
                        }
                    },
                    () -> {
                        loaded = true;
                        wakeUp.run();
                    });
        }
        return loaded ? loader : null;
    }

    private void loadChunk(SnapshotLoader targetLoader, ByteBuffer chunk) {
        byte[] bytes = new byte[chunk.remaining()];
        chunk.get(bytes);
        remainingBytes -= bytes.length;
        try {
            if (bytes.length > 0) {
                targetLoader.loadChunk(bytes);
            }
            if (remainingBytes == 0) {
                targetLoader.finish();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
