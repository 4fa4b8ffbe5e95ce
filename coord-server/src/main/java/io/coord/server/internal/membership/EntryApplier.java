package io.coord.server.internal.membership;

import io.coord.core.internal.ApplyListener;
import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodePrefetcher;
import io.coord.server.CoordException;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies log entries to the whole replicated state: the {@link CoordStateMachine} and the membership. A running member
 * and an offline replay both use it, so they compute the same digest.
 */
public final class EntryApplier {
    /** Small enough that the nodes prefetched for the first command are still in the CPU cache after the last. */
    private static final int PREFETCH_COMMAND_COUNT = 64;

    /** Receives the results of commands. A reconfig is reported by its outcome, never by its payload. */
    public interface Listener extends ApplyListener {
        /** Called after a session's reconfig request is applied. */
        default void onReconfigRequestApplied(Session session, ReconfigOutcome outcome) {}

        /** Called after a reconfig entry that belongs to no session is applied. */
        default void onReconfigCommandApplied(ReconfigCommand command, ReconfigOutcome outcome) {}

        /** Called last for every command. */
        default void onCommandApplied(long zxid, long digest) {}
    }

    private final MembershipStateMachine membership;
    private final Listener listener;
    private final ApplyListener reconfigInterceptor = new ReconfigInterceptor();
    private CoordStateMachine stateMachine;
    private long zxid;

    /** Creates an applier for a running member, which has {@code bootstrapMembership} until it applies another. */
    public EntryApplier(CoordStateMachine stateMachine, Membership bootstrapMembership, Listener listener) {
        this(stateMachine, AppliedMembership.of(bootstrapMembership, 0), listener);
    }

    /** Creates an applier for an offline replay. It skips reconfig requests until it has applied a membership. */
    public EntryApplier(CoordStateMachine stateMachine, Listener listener) {
        this(stateMachine, AppliedMembership.UNKNOWN, listener);
    }

    private EntryApplier(CoordStateMachine stateMachine, AppliedMembership initialMembership, Listener listener) {
        this.stateMachine = stateMachine;
        this.listener = listener;
        membership = new MembershipStateMachine(initialMembership);
    }

    /** Returns the current state machine. {@link #installSnapshot} replaces the instance. */
    public CoordStateMachine getStateMachine() {
        return stateMachine;
    }

    /** Returns the zxid that the state reflects, even in the middle of a batch. */
    public long getZxid() {
        return zxid;
    }

    public boolean hasMembership() {
        return membership.getApplied().isKnown();
    }

    AppliedMembership getAppliedMembership() {
        return membership.getApplied();
    }

    /** Replaces the state machine. The caller then passes the snapshot's membership to {@link #applyMembership}. */
    public void installSnapshot(CoordStateMachine loadedStateMachine, long snapshotZxid) {
        stateMachine = loadedStateMachine;
        zxid = snapshotZxid;
    }

    /**
     * Applies the membership that took effect at {@code membershipZxid}. Clients see it, so the zxid advances to at least
     * that entry.
     */
    public void applyMembership(Membership newMembership, long membershipZxid) {
        zxid = Math.max(zxid, membershipZxid);
        membership.applyMembership(stateMachine, membershipZxid, newMembership);
    }

    /**
     * Decodes and applies a batch of commands.
     *
     * @throws CoordException if this release cannot decode an entry
     */
    public void applyCommands(EntryBatch batch) {
        List<Command> commands = decodeCommands(batch);
        for (int fromIndex = 0; fromIndex < commands.size(); fromIndex += PREFETCH_COMMAND_COUNT) {
            int toIndex = Math.min(fromIndex + PREFETCH_COMMAND_COUNT, commands.size());
            prefetchNodes(commands, fromIndex, toIndex);
            for (int i = fromIndex; i < toIndex; i++) {
                zxid = batch.getFirstZxid() + i;
                stateMachine.apply(zxid, batch.getTimeMillis(), commands.get(i), reconfigInterceptor);
                listener.onCommandApplied(zxid, stateMachine.getDigest());
            }
        }
    }

    private static List<Command> decodeCommands(EntryBatch batch) {
        List<Command> commands = new ArrayList<>(batch.getEntryCount());
        try {
            batch.forEach((_, bytes, offset, length) -> commands.add(CommandCodec.decode(bytes, offset, length)));
            return commands;
        } catch (DecodeException e) {
            String failedZxid = Zxid.toString(batch.getFirstZxid() + commands.size());
            throw new CoordException("this release cannot decode log entry " + failedZxid + ": " + e.getMessage(), e);
        }
    }

    private void prefetchNodes(List<Command> commands, int fromIndex, int toIndex) {
        NodePrefetcher prefetcher = stateMachine.getPrefetcher();
        for (int i = fromIndex; i < toIndex; i++) {
            if (commands.get(i) instanceof Command.Write write) {
                Request.addPaths(write.request(), prefetcher);
            }
        }
        prefetcher.prefetchNodes();
    }

    /** Applies the reconfig payloads, which are opaque to the state machine, and forwards every other event. */
    private final class ReconfigInterceptor implements ApplyListener {
        @Override
        public void onReconfigRequest(Session session, byte[] payload) {
            listener.onReconfigRequestApplied(session, membership.applyRequest(stateMachine, zxid, session, payload));
        }

        @Override
        public void onReconfigCommand(byte[] payload) {
            ReconfigCommand command = MembershipCodec.decode(payload, ReconfigCommand::read);
            listener.onReconfigCommandApplied(command, membership.applyCommand(stateMachine, zxid, command));
        }

        @Override
        public void onSessionBound(Session session, long connectionId) {
            listener.onSessionBound(session, connectionId);
        }

        @Override
        public void onBindRejected(long connectionId) {
            listener.onBindRejected(connectionId);
        }

        @Override
        public void onWriteApplied(Session session, RequestResult result) {
            listener.onWriteApplied(session, result);
        }

        @Override
        public void onSessionClosing(Session session) {
            listener.onSessionClosing(session);
        }

        @Override
        public void onExpiredNodeDeleted(NodePath path) {
            listener.onExpiredNodeDeleted(path);
        }

        @Override
        public void onSessionClosed(Session session, boolean expired) {
            listener.onSessionClosed(session, expired);
        }
    }
}
