package io.coord.testkit;

import io.coord.server.CoordException;
import org.jspecify.annotations.Nullable;

/** A failure of the test kit. Unlike other {@link CoordException}s, its message has a line for each member. */
final class EnsembleException extends CoordException {
    private static final long serialVersionUID = 1;

    private final String message;

    EnsembleException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.message = message;
    }

    @Override
    public String getMessage() {
        return message;
    }
}
