package io.coord.zab.internal.simulation;

import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage;
import java.util.function.Predicate;

/** Intercepts the frames that one member receives, to trace them or drop selected messages. */
final class MessageInterceptor {
    private final Scheduler scheduler;
    private final int memberId;
    private Predicate<QuorumMessage> dropFilter;

    MessageInterceptor(Scheduler scheduler, int memberId) {
        this.scheduler = scheduler;
        this.memberId = memberId;
    }

    /** Drops the messages that match {@code filter}, until the returned action is run. */
    Runnable dropMessages(Predicate<QuorumMessage> filter) {
        dropFilter = filter;
        return () -> dropFilter = null;
    }

    void onFrameReceived(int senderId, byte[] frame, Runnable delivery) {
        if (dropFilter == null
                || !dropFilter.test(SimulatedNetwork.decodeFrame(frame).message())) {
            scheduler.trace(() -> "    " + senderId + " > " + memberId + " " + describeFrame(frame));
            delivery.run();
        }
    }

    private static String describeFrame(byte[] frame) {
        try {
            MessageEnvelope envelope = SimulatedNetwork.decodeFrame(frame);
            return "in epoch " + envelope.epoch() + " " + envelope.message();
        } catch (AssertionError _) {
            return "a corrupted frame";
        }
    }
}
