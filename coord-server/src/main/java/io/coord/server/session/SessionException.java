package io.coord.server.session;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import java.util.OptionalInt;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The failure of a {@link CoordSession} request. {@link #code} identifies the cause. */
public final class SessionException extends CoordException {
    private static final long serialVersionUID = 1L;

    /** The error codes. A failed request has had no effect unless its code documents otherwise. */
    public enum Code {
        /** The node, or the parent of the node to create, does not exist. */
        NO_NODE,
        /** The node already exists. */
        NODE_EXISTS,
        /** The node's version differs from the expected version. */
        BAD_VERSION,
        /** The node cannot be deleted because it has children. */
        NOT_EMPTY,
        /** The parent is an ephemeral node, which cannot have children. */
        NO_CHILDREN_FOR_EPHEMERALS,
        /** The ACL does not grant the required permission to this session. */
        NO_AUTH,
        /** The ACL is empty or malformed. */
        INVALID_ACL,
        /** The authentication scheme is unknown, or it rejected the credentials. */
        AUTH_FAILED,
        /** The request would exceed a quota or a watch limit. */
        QUOTA_EXCEEDED,
        /** The request is invalid in any state, such as deleting the root. */
        BAD_ARGUMENTS,
        /** The server's settings disable the feature, such as a TTL without {@code extendedTypesEnabled}. */
        UNIMPLEMENTED,
        /** The request exceeds {@code jute.maxbuffer}, or its reply exceeds {@code coord.maxReplyBytes}. */
        TOO_LARGE,
        /** The session's request queue is full. Retry after earlier requests have completed. */
        OVERLOADED,
        /** The session has reconnected since the first page was read. Restart the listing. */
        STALE_PAGE,
        /**
         * The connection was lost. A write <em>may have been applied</em>; the next read in the state {@link SessionState#CONNECTED} shows whether it was.
         */
        CONNECTION_LOSS,
        /** The session has expired. */
        SESSION_EXPIRED,
        /** The session or its server was closed. A write that was in flight <em>may have been applied</em>. */
        SESSION_CLOSED,
        /** The server returned an error that has no constant in this enum. */
        OTHER,
        /** The member has no quorum and serves only reads, because {@code readonlymode.enabled} is set. */
        READ_ONLY,
        /** The hold of an {@link Op.Fence} has ended. */
        HOLD_LOST
    }

    private final Code code;
    private final String path;
    private final int step;

    /** Creates an exception for a single request. {@code path} is empty if the request has no single path. */
    public SessionException(Code code, String path) {
        this(code, path, -1);
    }

    /** Creates an exception for a multi whose operation at the zero-based index {@code step} failed. */
    public SessionException(Code code, String path, int step) {
        this(code, path, step, "");
    }

    /** Creates an exception whose message ends with {@code detail}. {@code step} is negative unless a multi failed. */
    public SessionException(Code code, String path, int step, String detail) {
        super(
                switch (code) {
                    case READ_ONLY -> Reason.NO_QUORUM;
                    case SESSION_CLOSED -> Reason.STOPPED;
                    default -> Reason.OTHER;
                },
                code
                        + (path.isEmpty() ? "" : " for " + path)
                        + (step < 0 ? "" : " in step " + step)
                        + (detail.isEmpty() ? "" : ": " + detail));
        this.code = code;
        this.path = path;
        this.step = step;
    }

    /**
     * Returns whether {@code error} is a {@code SessionException} with {@code code}, either directly or as the cause of
     * a {@link CompletionException} or {@link ExecutionException}. Returns false for null.
     */
    public static boolean is(@Nullable Throwable error, Code code) {
        boolean wrapped = error instanceof CompletionException || error instanceof ExecutionException;
        Throwable cause = error != null && wrapped ? error.getCause() : error;
        return cause instanceof SessionException sessionException && sessionException.code == code;
    }

    /** Returns the error code. */
    public Code code() {
        return code;
    }

    /** Returns the path of the failed request, or an empty string if it has no single path. */
    public String path() {
        return path;
    }

    /** Returns the zero-based index of the operation that made a multi fail, or empty for any other failure. */
    public OptionalInt step() {
        return step < 0 ? OptionalInt.empty() : OptionalInt.of(step);
    }
}
