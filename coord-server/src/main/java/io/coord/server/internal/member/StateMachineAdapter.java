package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.StateSnapshotLoader;
import io.coord.core.internal.StateSnapshotWriter;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.membership.EntryApplier;
import io.coord.server.internal.membership.MembershipManager;
import io.coord.zab.internal.api.SnapshotLoader;
import io.coord.zab.internal.api.SnapshotWriter;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.log.EntryBatch;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adapts the {@link EntryApplier} and coord-core's snapshots to the {@link StateMachine} interface of the replicated log. */
final class StateMachineAdapter implements StateMachine {
    /** The record of a node that has been modified, without its name and data. */
    private static final int SNAPSHOT_BYTES_PER_NODE = 40;

    private final ServerConfig config;
    private final long hashSeed;
    private final MemberMetrics metrics;
    private final Runnable onAvailabilityChanged;
    private final EntryApplier applier;
    private boolean stateDiscarded;

    /**
     * Creates an adapter with an empty state machine.
     *
     * @param onAvailabilityChanged runs when {@link #isStateDiscarded} becomes true, and when a snapshot is installed
     */
    StateMachineAdapter(
            ServerConfig config,
            long hashSeed,
            EntryApplier.Listener listener,
            MemberMetrics metrics,
            Runnable onAvailabilityChanged) {
        this.metrics = metrics;
        this.config = config;
        this.hashSeed = hashSeed;
        this.onAvailabilityChanged = onAvailabilityChanged;
        applier = new EntryApplier(
                createEmptyStateMachine(), MembershipManager.createBootstrapMembership(config), listener);
    }

    EntryApplier getApplier() {
        return applier;
    }

    /** Returns true while the state machine is an empty placeholder, which leaves the heap to the snapshot being loaded. */
    boolean isStateDiscarded() {
        return stateDiscarded;
    }

    CoordStateMachine getStateMachine() {
        return applier.getStateMachine();
    }

    /** Returns the zxid that the state machine reflects, even in the middle of a batch. */
    long getZxid() {
        return applier.getZxid();
    }

    @Override
    public boolean isDecodable(byte[] array, int offset, int length) {
        try {
            CommandCodec.decode(array, offset, length);
            return true;
        } catch (DecodeException _) {
            return false;
        }
    }

    @Override
    public void apply(EntryBatch batch) {
        applier.applyCommands(batch);
    }

    @Override
    public long getDigest() {
        return getStateMachine().getDigest();
    }

    @Override
    public long estimateSnapshotBytes() {
        return getStateMachine().getApproximateDataSize()
                + (long) SNAPSHOT_BYTES_PER_NODE * getStateMachine().getNodeCount();
    }

    @Override
    public SnapshotWriter beginSnapshot() {
        metrics.recordSnapshotStart();
        StateSnapshotWriter writer = getStateMachine().beginSnapshot();
        return new SnapshotWriter() {
            @Override
            public byte @Nullable [] nextChunk() {
                return writer.nextChunk();
            }

            @Override
            public long getBufferedBytes() {
                return writer.getBufferedBytes();
            }

            @Override
            public void abort() {
                writer.abort();
            }
        };
    }

    @Override
    public SnapshotLoader createSnapshotLoader() {
        if (applier.getZxid() != 0) {
            stateDiscarded = true;
            onAvailabilityChanged.run();
            applier.installSnapshot(createEmptyStateMachine(), applier.getZxid());
        }
        return new SnapshotLoaderAdapter();
    }

    private CoordStateMachine createEmptyStateMachine() {
        return new CoordStateMachine(hashSeed, MemberSettings.toWatchAndReplyLimits(config));
    }

    private final class SnapshotLoaderAdapter implements SnapshotLoader {
        private final StateSnapshotLoader loader =
                new StateSnapshotLoader(hashSeed, MemberSettings.toWatchAndReplyLimits(config));
        private @Nullable CoordStateMachine loadedStateMachine;

        @Override
        public void loadChunk(byte[] chunk) throws IOException {
            try {
                loader.loadChunk(chunk);
            } catch (DecodeException e) {
                throw new IOException(e.getMessage(), e);
            }
        }

        @Override
        public void finish() throws IOException {
            try {
                loadedStateMachine = loader.finish();
            } catch (DecodeException e) {
                throw new IOException(e.getMessage(), e);
            }
        }

        @Override
        public void install(long snapshotZxid) {
            stateDiscarded = false;
            applier.installSnapshot(Objects.requireNonNull(loadedStateMachine), snapshotZxid);
            onAvailabilityChanged.run();
        }
    }
}
