package io.coord.core.internal;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.session.SessionTable;
import io.coord.core.internal.tree.SystemNodes;
import io.coord.core.internal.tree.TreeLoader;
import org.jspecify.annotations.Nullable;

/**
 * Builds a state machine from the chunks of a {@link StateSnapshotWriter}. It validates completeness and structure;
 * checksums are the responsibility of the storage layer. Not thread-safe, and unusable after an exception or
 * {@link #finish}.
 */
public final class StateSnapshotLoader {
    private final SeededHash hasher;
    private final WatchAndReplyLimits limits;
    private final SessionTable sessions = new SessionTable();
    private final TreeLoader treeLoader;
    private @Nullable SnapshotHeader header;
    private int sessionsRead;
    private int chunksRead;

    /** Creates a loader. {@code hashSeed} and {@code limits} are as for the {@link CoordStateMachine} constructor. */
    public StateSnapshotLoader(long hashSeed, WatchAndReplyLimits limits) {
        this.hasher = new SeededHash(hashSeed);
        this.limits = limits;
        this.treeLoader = new TreeLoader(hasher);
    }

    /** Decodes the next chunk, which must have the boundaries that the writer produced. The array is not retained. */
    public void loadChunk(byte[] chunk) throws DecodeException {
        ByteReader in = new ByteReader(chunk, 0, chunk.length);
        if (in.readVarInt() != chunksRead++) {
            throw new DecodeException("snapshot chunk " + (chunksRead - 1) + " is missing");
        }
        if (header == null) {
            header = SnapshotHeader.readFrom(in);
            if (header.settings().hasLimits()) {
                treeLoader.expectSharedIdentities();
            }
        }
        for (; sessionsRead < header.sessionCount() && in.hasRemaining(); sessionsRead++) {
            sessions.readSession(in);
        }
        while (in.hasRemaining()) {
            treeLoader.readNode(in);
        }
    }

    /** Returns the loaded state machine, which has no watches and no published configuration. */
    public CoordStateMachine finish() throws DecodeException {
        if (header == null
                || sessionsRead != header.sessionCount()
                || treeLoader.getNodeCount() != header.nodeCount()) {
            throw new DecodeException("snapshot is truncated or has excess records: read " + sessionsRead
                    + " sessions and " + treeLoader.getNodeCount() + " nodes, "
                    + (header == null
                            ? "and no header"
                            : "expected " + header.sessionCount() + " and " + header.nodeCount()));
        }
        ReplicatedData state = new ReplicatedData(
                treeLoader.finish(), sessions, new AccessPolicy(header.settings()), new StateDigest(header.digest()));
        if (!SystemNodes.areAllPresent(state.tree())) {
            throw new DecodeException("a system node in the snapshot is missing or not persistent");
        }
        if (!state.hasAllEphemeralOwners()) {
            throw new DecodeException("snapshot has an ephemeral node whose owner session is missing");
        }
        return new CoordStateMachine(state, header.pendingReconfig(), hasher, limits);
    }
}
