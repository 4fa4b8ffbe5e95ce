package io.coord.core.internal;

import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.session.SessionTable;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.SystemNodes;

/** The replicated state that commands operate on. It is determined only by the log, and is stored in snapshots. */
record ReplicatedData(DataTree tree, SessionTable sessions, AccessPolicy accessPolicy, StateDigest digest) {
    static ReplicatedData createInitial(SeededHash hasher) {
        return new ReplicatedData(
                SystemNodes.createInitialTree(hasher),
                new SessionTable(),
                new AccessPolicy(ReplicatedSettings.INITIAL),
                new StateDigest(0));
    }

    /** Returns the size that {@link ReplicatedSettings#maxStateBytes} limits. */
    long getSizeBytes() {
        return tree.getHeapBytes() + sessions.getHeapBytes();
    }

    /** Returns how much the state may still grow, which is negative above the limit. */
    long getAvailableBytes() {
        return accessPolicy.getSettings().maxStateBytes() - getSizeBytes();
    }

    boolean hasAllEphemeralOwners() {
        return tree.getEphemeralOwners().stream().allMatch(sessionId -> sessions.get(sessionId) != null);
    }
}
