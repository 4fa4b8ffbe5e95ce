package org.apache.curator.test;

/** A server could not start, for example because its port is in use. */
public class FailedServerStartException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** Creates an exception with {@code cause}. */
    public FailedServerStartException(Throwable cause) {
        super(cause);
    }

    /** Creates an exception with {@code message}. */
    public FailedServerStartException(String message) {
        super(message);
    }
}
