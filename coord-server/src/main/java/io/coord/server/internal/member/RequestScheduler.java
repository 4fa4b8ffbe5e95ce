package io.coord.server.internal.member;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Resumes, flushes and releases the request processors of a member once per event loop iteration, in FIFO order. */
final class RequestScheduler {
    private final MemberContext context;
    private final ExpensiveReadThrottler readThrottler;

    private final Set<RequestProcessor> paused = new LinkedHashSet<>();
    private final ArrayDeque<RequestProcessor> unflushed = new ArrayDeque<>();
    private final ArrayDeque<RequestProcessor> pendingRelease = new ArrayDeque<>();
    private final Set<RequestProcessor> laggingReaders = new LinkedHashSet<>();
    private long iteration;
    private boolean inIteration;

    RequestScheduler(MemberContext context, StateMachineAdapter stateMachineAdapter) {
        this.context = context;
        readThrottler = new ExpensiveReadThrottler(stateMachineAdapter, this::requestIteration);
    }

    long getIteration() {
        return iteration;
    }

    ExpensiveReadThrottler getReadThrottler() {
        return readThrottler;
    }

    void pause(RequestProcessor processor) {
        paused.add(processor);
        requestIteration();
    }

    void scheduleFlush(RequestProcessor processor) {
        unflushed.add(processor);
        requestIteration();
    }

    /** Defers the release of a closed processor, because an entry may be partly applied. */
    void scheduleRelease(RequestProcessor processor) {
        pendingRelease.add(processor);
        requestIteration();
    }

    void addLaggingReader(RequestProcessor processor) {
        laggingReaders.add(processor);
    }

    void updateLaggingReaders() {
        laggingReaders.removeIf(processor -> !processor.responseSink.isLagging());
    }

    /** Returns true if writes must slow down, so that a client that keeps reading its events is not disconnected. */
    boolean hasLaggingReaders() {
        return !laggingReaders.isEmpty();
    }

    void touchPausedSessions() {
        paused.forEach(RequestProcessor::touchWhilePaused);
    }

    /** Resumes the throttled processors, and then the paused ones. */
    void beginIteration() {
        iteration++;
        inIteration = true;
        readThrottler.beginIteration();
        if (paused.isEmpty()) {
            return;
        }
        for (RequestProcessor processor : List.copyOf(paused)) {
            if (processor.canResume()) {
                paused.remove(processor);
                processor.resumeProcessing();
            }
        }
    }

    /** Flushes each processor that has output. Returns true if any output still waits for an unreported touch. */
    boolean flushProcessors() {
        boolean touchReportUrgent = false;
        while (!unflushed.isEmpty()) {
            touchReportUrgent |= unflushed.removeFirst().flush(context.getMonotonicMillis());
        }
        return touchReportUrgent;
    }

    /** Releases the closed processors. Returns true if a throttled or paused processor can resume. */
    boolean endIteration() {
        releaseClosedProcessors();
        inIteration = false;
        return readThrottler.hasDeferredReads()
                || (!paused.isEmpty() && paused.stream().anyMatch(RequestProcessor::canResume));
    }

    void releaseClosedProcessors() {
        while (!pendingRelease.isEmpty()) {
            RequestProcessor processor = pendingRelease.removeFirst();
            paused.remove(processor);
            laggingReaders.remove(processor);
            readThrottler.removeProcessor(processor);
            processor.releaseResources();
        }
    }

    private void requestIteration() {
        if (!inIteration) {
            context.wakeUp();
        }
    }
}
