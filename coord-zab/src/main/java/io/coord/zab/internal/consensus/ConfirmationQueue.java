package io.coord.zab.internal.consensus;

import java.util.ArrayDeque;
import java.util.function.BiConsumer;

/** The leader's responses to one member's confirmation requests. Each waits for a quorum to acknowledge a later heartbeat. */
final class ConfirmationQueue {
    private record PendingResponse(long requestId, byte[] payload, long heartbeatSequence) {}

    private final ArrayDeque<PendingResponse> pendingResponses = new ArrayDeque<>();

    void add(long requestId, byte[] payload, long heartbeatSequence) {
        pendingResponses.add(new PendingResponse(requestId, payload, heartbeatSequence));
    }

    /** Removes each response whose heartbeat is at most {@code confirmedSequence}, and passes it to {@code consumer}. */
    void completeThrough(long confirmedSequence, BiConsumer<Long, byte[]> consumer) {
        while (!pendingResponses.isEmpty() && pendingResponses.getFirst().heartbeatSequence() <= confirmedSequence) {
            PendingResponse response = pendingResponses.remove();
            consumer.accept(response.requestId(), response.payload());
        }
    }
}
