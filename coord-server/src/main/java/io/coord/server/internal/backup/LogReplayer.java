package io.coord.server.internal.backup;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.StateSnapshotLoader;
import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.session.Session;
import io.coord.server.CoordException;
import io.coord.server.internal.membership.EntryApplier;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.storage.SnapshotAndLogVisitor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * Builds the state from a snapshot and the log after it, as a member would.
 *
 * <p>A backup has no snapshot metadata, so its membership is unknown until the first control entry. A reconfig request
 * before that entry is skipped. If the members accepted it, the digest differs from theirs; znodes and sessions do not.
 */
final class LogReplayer implements SnapshotAndLogVisitor {
    /** Offline replay has no clients to notify. */
    static final EntryApplier.Listener NO_OP_LISTENER = new EntryApplier.Listener() {
        @Override
        public void onSessionBound(Session session, long connectionId) {}

        @Override
        public void onBindRejected(long connectionId) {}

        @Override
        public void onWriteApplied(Session session, RequestResult result) {}

        @Override
        public void onSessionClosed(Session session, boolean expired) {}
    };

    private final long hashSeed = new SecureRandom().nextLong();
    private final ProgressLogger progress = new ProgressLogger("Loading", "bytes");
    private final EntryApplier applier =
            new EntryApplier(new CoordStateMachine(hashSeed, WatchAndReplyLimits.DEFAULT), NO_OP_LISTENER);
    private @Nullable StateSnapshotLoader snapshotLoader;
    private byte @Nullable [] snapshotConfig;
    private long zxid;

    @Override
    public void visitStart(long snapshotZxid) {
        zxid = snapshotZxid;
        snapshotLoader = snapshotZxid == 0 ? null : new StateSnapshotLoader(hashSeed, WatchAndReplyLimits.DEFAULT);
    }

    @Override
    public void visitSnapshotMetadata(byte[] metadata) {
        snapshotConfig = QuorumConfigCodec.decodeBootstrapSnapshotId(metadata).isEmpty() ? metadata : null;
    }

    @Override
    public void visitChunk(ByteBuffer chunk) throws IOException {
        if (snapshotLoader == null) {
            throw new IOException("unexpected snapshot chunk at zxid " + Zxid.toString(zxid));
        }
        byte[] bytes = new byte[chunk.remaining()];
        chunk.get(bytes);
        try {
            snapshotLoader.loadChunk(bytes);
        } catch (DecodeException e) {
            throw createDecodeFailure(e);
        }
        progress.addUnits(bytes.length);
    }

    @Override
    public void visitBatch(EntryBatch batch) throws IOException {
        if (batch.getPrevZxid() != zxid) {
            throw new IOException("the log has a gap after " + Zxid.toString(zxid) + ": the next batch has prevZxid="
                    + Zxid.toString(batch.getPrevZxid()));
        }
        finishSnapshot();
        zxid = batch.getLastZxid();
        switch (batch.getKind()) {
            case COMMANDS -> applyCommands(batch);
            // Every control entry holds the complete config, so the first one replaces missing snapshot metadata.
            case CONTROL -> applyConfig(batch.getFirstEntry(), !applier.hasMembership());
        }
        progress.addUnits(batch.getPayloadLength());
    }

    StateAndZxid finishReplay() throws IOException {
        finishSnapshot();
        return new StateAndZxid(applier.getStateMachine(), zxid);
    }

    private void finishSnapshot() throws IOException {
        if (snapshotLoader != null) {
            try {
                applier.installSnapshot(snapshotLoader.finish(), zxid);
            } catch (DecodeException e) {
                throw createDecodeFailure(e);
            }
            snapshotLoader = null;
            if (snapshotConfig != null) {
                applyConfig(snapshotConfig, true);
            }
        }
    }

    private void applyCommands(EntryBatch batch) throws IOException {
        try {
            applier.applyCommands(batch);
        } catch (CoordException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void applyConfig(byte[] encodedConfig, boolean fromSnapshot) throws IOException {
        try {
            QuorumConfig config = QuorumConfigCodec.decode(encodedConfig);
            if (config.deliversMembership(zxid, fromSnapshot)) {
                applier.applyMembership(config.membership(), config.membershipZxid());
            }
        } catch (CoordException | IllegalArgumentException e) {
            throw createDecodeFailure(e);
        }
    }

    private IOException createDecodeFailure(Exception cause) {
        return new IOException(
                "this release cannot decode the data at zxid " + Zxid.toString(zxid) + ": " + cause.getMessage(),
                cause);
    }
}
