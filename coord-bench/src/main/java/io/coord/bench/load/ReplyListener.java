package io.coord.bench.load;

import org.HdrHistogram.Histogram;

/** Called for every successful reply. Timestamps come from {@link System#nanoTime()}. */
@FunctionalInterface
public interface ReplyListener {
    ReplyListener NONE = (_, _) -> {};

    void onReply(long sendNanos, long replyNanos);

    static ReplyListener createLatencyRecorder(Histogram latencies) {
        return (sendNanos, replyNanos) -> latencies.recordValue(replyNanos - sendNanos);
    }
}
