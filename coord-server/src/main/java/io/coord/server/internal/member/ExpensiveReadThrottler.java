package io.coord.server.internal.member;

import io.coord.core.internal.command.ReadRequest;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * Throttles reads that traverse many nodes. All connections share one budget per event loop iteration and use it
 * round-robin, so peers and cheap requests are served between any two long traversals.
 */
final class ExpensiveReadThrottler {
    /** Visiting this many nodes takes a few milliseconds. */
    private static final long MAX_VISITED_NODES_PER_ITERATION = 50_000;

    private final StateMachineAdapter stateMachineAdapter;
    private final Runnable requestIteration;
    private final SequencedSet<RequestProcessor> deferredProcessors = new LinkedHashSet<>();

    ExpensiveReadThrottler(StateMachineAdapter stateMachineAdapter, Runnable requestIteration) {
        this.stateMachineAdapter = stateMachineAdapter;
        this.requestIteration = requestIteration;
    }

    /** Returns true if {@code request} must wait, in which case {@code processor} is resumed in a later iteration. */
    boolean deferIfThrottled(ReadRequest request, RequestProcessor processor) {
        if (!isBudgetExhausted() || !stateMachineAdapter.getStateMachine().isExpensive(request)) {
            return false;
        }
        deferProcessor(processor);
        return true;
    }

    /** Resumes {@code processor} in a later iteration, when the budget is not exhausted. */
    void deferProcessor(RequestProcessor processor) {
        deferredProcessors.add(processor);
        requestIteration.run();
    }

    void beginIteration() {
        stateMachineAdapter.getStateMachine().resetReadCost();
        while (hasDeferredReads() && !isBudgetExhausted()) {
            deferredProcessors.removeFirst().resumeProcessing();
        }
    }

    boolean hasDeferredReads() {
        return !deferredProcessors.isEmpty();
    }

    void removeProcessor(RequestProcessor processor) {
        deferredProcessors.remove(processor);
    }

    boolean isBudgetExhausted() {
        return stateMachineAdapter.getStateMachine().getReadCost() >= MAX_VISITED_NODES_PER_ITERATION;
    }
}
