package io.coord.zab.internal.api;

/** Stops a replica that cannot continue safely. The message tells an operator the cause and the remedy. */
public final class ReplicaException extends RuntimeException {
    public ReplicaException(String message) {
        super(message);
    }
}
