package io.coord.core.internal.session;

import io.coord.core.internal.acl.AuthContext;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandFieldCodec;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ChunkWriter;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.table.HeapSizes;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The open sessions, by id. */
public final class SessionTable {
    private final Map<Long, Session> sessionsById = new HashMap<>();
    private final Map<String, Integer> countsByAddress = new HashMap<>();
    private long heapBytes;

    /** Caches the last lookup, because a session's pipelined writes are usually adjacent in the log. */
    private @Nullable Session lastWriteSession;

    public @Nullable Session get(long sessionId) {
        return sessionsById.get(sessionId);
    }

    /** Returns a live view of the sessions, in unspecified order. */
    public Collection<Session> getAll() {
        return Collections.unmodifiableCollection(sessionsById.values());
    }

    /** Returns the {@link HeapSizes} of all sessions. */
    public long getHeapBytes() {
        return heapBytes;
    }

    /** Returns a live view of the number of sessions by {@link Session#getAddress}. */
    public Map<String, Integer> getCountsByAddress() {
        return Collections.unmodifiableMap(countsByAddress);
    }

    /** Returns true if the session is already bound to the connection in {@code bind}. */
    public boolean isDuplicateBind(Command.BindSession bind) {
        Session session = get(bind.sessionId());
        return session != null && session.getConnectionId() == bind.connectionId();
    }

    /** Opens or resumes a session. Returns null if {@code bind} is rejected. */
    public @Nullable Session bindSession(Command.BindSession bind, long connectionZxid) {
        if (bind instanceof Command.OpenSession) {
            Session session = new Session(bind, connectionZxid, Command.Write.FIRST_SEQUENCE - 1);
            return addSession(session) ? session : null;
        }
        Session session = get(bind.sessionId());
        if (session == null || !session.hasPasswordHash(bind.passwordHash())) {
            return null;
        }
        addToTotals(session, -1);
        session.bindConnection(bind, connectionZxid);
        addToTotals(session, 1);
        return session;
    }

    /**
     * Increments the session's sequence and returns the session, if {@code write} is the next write of its current
     * connection. Otherwise returns null.
     */
    public @Nullable Session acceptWrite(Command.Write write) {
        Session session = lastWriteSession;
        if (session == null || session.getId() != write.sessionId()) {
            session = get(write.sessionId());
            lastWriteSession = session;
        }
        if (session == null
                || session.getConnectionZxid() != write.connectionZxid()
                || session.getSequence() + 1 != write.sequence()) {
            return null;
        }
        session.incrementSequence();
        return session;
    }

    /** Adds all {@code identities} and returns true, or adds none if they would exceed the identity limits. */
    public boolean addIdentities(Session session, List<Identity> identities, int maxIdentities, long maxIdentityBytes) {
        AuthContext extendedContext = session.getAuthContext().withIdentities(identities, maxIdentities);
        if (extendedContext == null
                || extendedContext.getSizeBytes()
                        > Math.max(maxIdentityBytes, session.getAuthContext().getSizeBytes())) {
            return false;
        }
        addToTotals(session, -1);
        session.setAuthContext(extendedContext);
        addToTotals(session, 1);
        return true;
    }

    public void remove(Session session) {
        sessionsById.remove(session.getId());
        addToTotals(session, -1);
        lastWriteSession = null;
    }

    /** Writes one snapshot record per session. */
    public void writeTo(ChunkWriter chunkWriter) {
        for (Session session : sessionsById.values()) {
            CommandFieldCodec.writeBindSession(chunkWriter.getRecordWriter(), session.toBindCommand());
            chunkWriter.getRecordWriter().writeLong(session.getConnectionZxid());
            chunkWriter.getRecordWriter().writeVarLong(session.getSequence());
            chunkWriter.endRecord();
        }
    }

    /** Reads one snapshot record and adds its session. */
    public void readSession(ByteReader in) throws DecodeException {
        if (!addSession(new Session(CommandFieldCodec.readBindSession(in), in.readLong(), in.readVarLong()))) {
            throw new DecodeException("snapshot has a session id that is 0 or a duplicate");
        }
    }

    private boolean addSession(Session session) {
        boolean added = session.getId() != 0 && sessionsById.putIfAbsent(session.getId(), session) == null;
        if (added) {
            addToTotals(session, 1);
        }
        return added;
    }

    private void addToTotals(Session session, int sign) {
        heapBytes += sign * (HeapSizes.SESSION_BYTES + session.getAuthContext().getSizeBytes());
        countsByAddress.merge(session.getAddress(), sign, (count, delta) -> count + delta == 0 ? null : count + delta);
    }
}
