package io.coord.zab.internal.message;

/** Thrown when a frame does not decode to a valid message. */
public final class MalformedFrameException extends Exception {
    MalformedFrameException(String message, Throwable cause) {
        super(message, cause);
    }
}
