package io.coord.bench.scenario;

import io.coord.bench.load.ReplyListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Records slow requests, for correlation with GC pauses on the same monotonic clock. */
final class StallRecorder implements ReplyListener {
    /** A line of {@code -Xlog:gc::timenanos} is written when its pause ends. */
    private static final Pattern GC_PAUSE_LINE =
            Pattern.compile("(?m)^\\[(\\d+)ns *\\].* Pause .* (\\d+)[.,](\\d{3})ms$");

    /** A shorter stall is recorded only if it is the longest so far, which bounds memory usage. */
    private static final long STALL_THRESHOLD_NANOS = 5_000_000;

    record TimeSpan(long startNanos, long endNanos) {
        long getDurationNanos() {
            return endNanos - startNanos;
        }
    }

    private final List<TimeSpan> stalls = new ArrayList<>();
    private TimeSpan latestStall = new TimeSpan(0, 0);
    private long longestNanos;

    static List<TimeSpan> parseGcPauses(String gcLog) {
        return GC_PAUSE_LINE
                .matcher(gcLog)
                .results()
                .map(pause -> {
                    long endNanos = Long.parseLong(pause.group(1));
                    return new TimeSpan(endNanos - 1_000 * Long.parseLong(pause.group(2) + pause.group(3)), endNanos);
                })
                .toList();
    }

    @Override
    public void onReply(long sendNanos, long replyNanos) {
        long latencyNanos = replyNanos - sendNanos;
        // Replies that arrive in one read were sent no earlier than the first of them.
        if (latencyNanos > Math.min(longestNanos, STALL_THRESHOLD_NANOS) && replyNanos != latestStall.endNanos()) {
            latestStall = new TimeSpan(sendNanos, replyNanos);
            stalls.add(latestStall);
            longestNanos = Math.max(longestNanos, latencyNanos);
        }
    }

    Duration getLongestStall() {
        return Duration.ofNanos(longestNanos);
    }

    /** Returns the longest stall after subtracting the time that overlaps any of {@code pauses}. */
    Duration getLongestStallExcluding(List<TimeSpan> pauses) {
        List<TimeSpan> sortedPauses = pauses.stream()
                .sorted(Comparator.comparingLong(TimeSpan::startNanos))
                .toList();
        return Duration.ofNanos(stalls.stream()
                .mapToLong(stall -> subtractPauses(stall, sortedPauses))
                .max()
                .orElse(0));
    }

    private static long subtractPauses(TimeSpan stall, List<TimeSpan> sortedPauses) {
        long remainingNanos = stall.getDurationNanos();
        long coveredUntilNanos = stall.startNanos();
        for (TimeSpan pause : sortedPauses) {
            long endNanos = Math.min(pause.endNanos(), stall.endNanos());
            long overlapNanos = endNanos - Math.max(pause.startNanos(), coveredUntilNanos);
            if (overlapNanos > 0) {
                remainingNanos -= overlapNanos;
                coveredUntilNanos = endNanos;
            }
        }
        return remainingNanos;
    }
}
