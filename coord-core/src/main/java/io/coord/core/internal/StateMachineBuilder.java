package io.coord.core.internal;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.quota.QuotaManager;
import io.coord.core.internal.tree.NodeRecord;
import java.util.List;

/** Builds a state machine from imported nodes and sessions. Unusable after {@link #build}. */
public final class StateMachineBuilder {
    private final SeededHash hasher;
    private final WatchAndReplyLimits limits;
    private final ReplicatedData state;

    /** Starts from the initial state of a new ensemble. The parameters are as for {@link CoordStateMachine}. */
    public StateMachineBuilder(long hashSeed, WatchAndReplyLimits limits) {
        this.hasher = new SeededHash(hashSeed);
        this.limits = limits;
        this.state = ReplicatedData.createInitial(hasher);
    }

    /**
     * Adds a session that its client can resume. Its {@code connectionZxid} is 0.
     *
     * @throws IllegalArgumentException if {@code sessionId} is 0 or already in use
     */
    public StateMachineBuilder addSession(long sessionId, int timeoutMillis, byte[] passwordHash) {
        Command.BindSession openSession =
                new Command.OpenSession(sessionId, 0, timeoutMillis, passwordHash.clone(), List.of());
        if (state.sessions().bindSession(openSession, 0) == null) {
            throw new IllegalArgumentException(
                    "sessionId 0x" + Long.toHexString(sessionId) + " is 0 or already in use");
        }
        return this;
    }

    /**
     * Adds {@code node}, whose parent must exist, or replaces the fields of the existing node at its path. The derived
     * stat fields are ignored: cversion, ephemeralOwner, dataLength and numChildren.
     *
     * @throws IllegalArgumentException if {@code node} is invalid for this tree
     */
    public StateMachineBuilder addNode(NodeRecord node) {
        state.tree().restoreNode(node);
        return this;
    }

    /**
     * Recomputes the usage of every quota and returns the state machine.
     *
     * @throws IllegalStateException if the owner session of an ephemeral node was not added
     */
    public CoordStateMachine build() {
        if (!state.hasAllEphemeralOwners()) {
            throw new IllegalStateException("the owner session of an ephemeral node was not added");
        }
        new QuotaManager(state.tree()).recomputeAllUsage();
        return new CoordStateMachine(state, hasher, limits);
    }
}
