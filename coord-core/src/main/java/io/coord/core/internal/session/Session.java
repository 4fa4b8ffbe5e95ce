package io.coord.core.internal.session;

import io.coord.core.internal.acl.AuthContext;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** A live view of one session. It is updated when the session is resumed, and keeps its last values after close. */
public final class Session {
    /** The length of the password that a server generates for a session, as in ZooKeeper. */
    public static final int PASSWORD_BYTES = 16;

    private final long id;
    private final byte[] passwordHash;
    private long connectionId;
    private int timeoutMillis;
    private long connectionZxid;
    private long sequence;
    private AuthContext authContext;

    Session(Command.BindSession bind, long connectionZxid, long sequence) {
        this.id = bind.sessionId();
        this.passwordHash = bind.passwordHash();
        bindConnection(bind, connectionZxid);
        this.sequence = sequence;
    }

    /** Creates an unreplicated session for reads that one member serves locally. It cannot be resumed. */
    public static Session createLocal(long id, int timeoutMillis, List<Identity> identities) {
        return new Session(new Command.OpenSession(id, 0, timeoutMillis, new byte[0], identities), 0, 0);
    }

    /** Returns the SHA-256 hash of {@code password}, which is logged instead of the password. */
    public static byte[] hashPassword(byte[] password) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(password);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("the required MessageDigest algorithm SHA-256 is unavailable", e);
        }
    }

    public long getId() {
        return id;
    }

    /** Returns the id of the connection that last opened or resumed the session. */
    public long getConnectionId() {
        return connectionId;
    }

    public int getTimeoutMillis() {
        return timeoutMillis;
    }

    /** Returns the zxid of the entry that bound the current connection. It fences writes from earlier connections. */
    public long getConnectionZxid() {
        return connectionZxid;
    }

    /** Returns the sequence number of the current connection's last applied write, or 0 if there is none. */
    public long getSequence() {
        return sequence;
    }

    public List<Identity> getIdentities() {
        return authContext.getIdentities();
    }

    /** Returns the address from which the session was last opened or resumed, or an empty string if it has none. */
    public String getAddress() {
        return findAddress(getIdentities());
    }

    /** Returns the address among a connection's {@code identities}, or an empty string. */
    public static String findAddress(List<Identity> identities) {
        for (Identity identity : identities) {
            if (identity.scheme().equals(Identity.IP)) {
                return identity.id();
            }
        }
        return "";
    }

    public AuthContext getAuthContext() {
        return authContext;
    }

    /** Compares {@code hash} with the session's password hash in constant time. */
    public boolean hasPasswordHash(byte[] hash) {
        return MessageDigest.isEqual(passwordHash, hash);
    }

    void bindConnection(Command.BindSession bind, long connectionZxid) {
        connectionId = bind.connectionId();
        timeoutMillis = bind.timeoutMillis();
        authContext = new AuthContext(bind.identities());
        this.connectionZxid = connectionZxid;
        sequence = Command.Write.FIRST_SEQUENCE - 1;
    }

    void incrementSequence() {
        sequence++;
    }

    void setAuthContext(AuthContext authContext) {
        this.authContext = authContext;
    }

    Command.BindSession toBindCommand() {
        return new Command.OpenSession(id, connectionId, timeoutMillis, passwordHash, getIdentities());
    }

    @Override
    public String toString() {
        return "session 0x" + Long.toHexString(id);
    }
}
