package io.coord.server;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reports that a server cannot be configured or started, has stopped with a fatal error, or cannot complete an
 * operation. The message is always a single line.
 */
public class CoordException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Pattern CONTROL_CHARACTERS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

    /** Why an operation failed, for the causes that a caller can react to. */
    public enum Reason {
        /** The timeout elapsed. A change that was requested <em>may still take effect</em>. */
        TIMEOUT,
        /** The member is not part of a quorum, so the operation did not start. */
        NO_QUORUM,
        /** The server, session or client has stopped, or the member is out of service. */
        STOPPED,
        /** Another membership change is in progress. Retry after it has completed. */
        CHANGE_PENDING,
        /** The calling thread was interrupted, and its interrupt status is set. */
        INTERRUPTED,
        /** Any other cause, which the message names. */
        OTHER
    }

    private final Reason reason;

    /** Creates an exception with {@code message} and no cause. */
    public CoordException(String message) {
        this(message, null);
    }

    /**
     * Creates an exception with a cause. {@code message} should already include the relevant details of {@code cause};
     * its control characters and line breaks are replaced with spaces.
     */
    public CoordException(String message, @Nullable Throwable cause) {
        this(Reason.OTHER, message, cause);
    }

    /** Creates an exception with {@code reason} and no cause. */
    public CoordException(Reason reason, String message) {
        this(reason, message, null);
    }

    private CoordException(Reason reason, String message, @Nullable Throwable cause) {
        super(CONTROL_CHARACTERS.matcher(message).replaceAll(" "), cause);
        this.reason = reason;
    }

    /** Returns why the operation failed. */
    public Reason reason() {
        return reason;
    }
}
