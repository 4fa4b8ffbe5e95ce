package io.coord.core.internal.encoding;

/** Thrown if a command or snapshot cannot be decoded, because it is corrupt or was written by a later release. */
public final class DecodeException extends Exception {
    public DecodeException(String message) {
        super(message);
    }
}
