package io.coord.core.internal.command;

import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.tree.NodePath;
import java.util.List;

/** An entry of the replicated log. Applying it produces the same result on every member. */
public sealed interface Command {
    /**
     * Binds a session to a connection: sets the session's {@code connectionZxid} to the entry's zxid, resets its write
     * sequence, and replaces its timeout and identities. A duplicate for the session's current connection is a no-op.
     */
    sealed interface BindSession extends Command {
        long sessionId();

        /** Returns the random id by which the member that serves the connection identifies it. */
        long connectionId();

        int timeoutMillis();

        /** Returns the SHA-256 hash of the session password. The password itself is never logged. */
        byte[] passwordHash();

        List<Identity> identities();
    }

    /** Creates a session. Rejected if {@code sessionId} is 0 or in use. */
    record OpenSession(
            long sessionId, long connectionId, int timeoutMillis, byte[] passwordHash, List<Identity> identities)
            implements BindSession {}

    /** Resumes a session. Rejected if {@code sessionId} is unknown or {@code passwordHash} does not match. */
    record ResumeSession(
            long sessionId, long connectionId, int timeoutMillis, byte[] passwordHash, List<Identity> identities)
            implements BindSession {}

    /** A client write. A no-op unless {@code connectionZxid} is the session's and {@code sequence} is the next one. */
    record Write(long sessionId, long connectionZxid, long sequence, WriteRequest request) implements Command {
        /** The sequence number of a connection's first write. */
        public static final long FIRST_SEQUENCE = 1;
    }

    /** Expires a session. A no-op if its {@code connectionZxid} has changed, which means the client reconnected. */
    record ExpireSession(long sessionId, long connectionZxid) implements Command {
        /** Matches any {@code connectionZxid}. */
        public static final long ANY_CONNECTION_ZXID = -1;

        public static ExpireSession forAnyConnection(long sessionId) {
            return new ExpireSession(sessionId, ANY_CONNECTION_ZXID);
        }
    }

    /** Deletes a container or TTL node if it is expired at the timestamp of this entry. */
    record DeleteExpiredNode(NodePath path) implements Command {}

    record UpdateSettings(ReplicatedSettings settings) implements Command {}

    /** A membership change step that is not associated with a session. {@code payload} is opaque to this module. */
    record Reconfigure(byte[] payload) implements Command {}
}
