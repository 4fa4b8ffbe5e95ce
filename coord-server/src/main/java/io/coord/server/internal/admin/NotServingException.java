package io.coord.server.internal.admin;

import io.coord.server.internal.text.TextEscaper;
import org.jspecify.annotations.Nullable;

/** Thrown when an admin query finds that the member is not serving requests. */
final class NotServingException extends RuntimeException {
    private static final String MESSAGE = "This ZooKeeper instance is not currently serving requests";

    /** Creates an exception whose message has a second line with {@code reason}, unless that is null. */
    NotServingException(@Nullable String reason) {
        super(
                reason == null ? MESSAGE : MESSAGE + "\nCause: " + TextEscaper.escapeNonPrintable(reason),
                null,
                false,
                false);
    }
}
