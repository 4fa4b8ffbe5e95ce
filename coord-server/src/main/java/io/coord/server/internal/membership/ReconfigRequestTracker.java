package io.coord.server.internal.membership;

import io.coord.core.internal.command.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the callbacks of the reconfigs that were requested on this member, and passes each its result. */
final class ReconfigRequestTracker {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipManager.class);
    private static final byte[] EMPTY_PAYLOAD = {};

    private final Consumer<Command> submitCommand;
    private final BiConsumer<byte[], Runnable> runAfterReadBarrier;
    private final Map<Long, Consumer<ReconfigResult>> unappliedByRequestId = new HashMap<>();
    private final Map<Long, Consumer<ReconfigResult>> undecidedByZxid = new HashMap<>();

    ReconfigRequestTracker(Consumer<Command> submitCommand, BiConsumer<byte[], Runnable> runAfterReadBarrier) {
        this.submitCommand = submitCommand;
        this.runAfterReadBarrier = runAfterReadBarrier;
    }

    /** Submits a change that belongs to no session, and resubmits it until it is applied once. */
    void submitChange(ReconfigCommand.ChangeRequest command, Consumer<ReconfigResult> callback) {
        unappliedByRequestId.put(command.requestId(), callback);
        submitUnlessApplied(command);
    }

    void onCommandApplied(ReconfigCommand command, ReconfigOutcome outcome) {
        handleOutcome(
                outcome,
                switch (command) {
                    case ReconfigCommand.ChangeRequest request -> unappliedByRequestId.remove(request.requestId());
                    case ReconfigCommand.Rejection _ -> null;
                });
    }

    /**
     * Completes the request if {@code outcome} is final.
     *
     * @param callback null unless the applied entry is a request whose requester waits on this member
     */
    void handleOutcome(ReconfigOutcome outcome, @Nullable Consumer<ReconfigResult> callback) {
        long requestZxid = outcome.requestZxid();
        if (callback != null) {
            undecidedByZxid.put(requestZxid, callback);
        }
        switch (outcome) {
            case ReconfigOutcome.Accepted _ -> {}
            case ReconfigOutcome.Rejected rejected -> {
                if (callback != null && rejected.authorized()) {
                    LOG.info("Rejected a reconfig: {}", rejected.result().reason());
                }
                completeRequest(requestZxid, rejected.result());
            }
            case ReconfigOutcome.Unauthorized _ -> {
                if (callback != null) {
                    // A rejection by the leader is applied before the barrier completes, and takes precedence.
                    runAfterReadBarrier.accept(
                            EMPTY_PAYLOAD, () -> completeRequest(requestZxid, ReconfigResult.NO_AUTH));
                }
            }
        }
    }

    void completeRequest(long requestZxid, ReconfigResult result) {
        Consumer<ReconfigResult> callback = undecidedByZxid.remove(requestZxid);
        if (callback != null) {
            callback.accept(result);
        }
    }

    /** Completes every callback with an unknown outcome, because its entry will not be applied on this member. */
    void failPendingRequests() {
        List<Consumer<ReconfigResult>> callbacks = new ArrayList<>(unappliedByRequestId.values());
        callbacks.addAll(undecidedByZxid.values());
        unappliedByRequestId.clear();
        undecidedByZxid.clear();
        callbacks.forEach(callback -> callback.accept(ReconfigResult.UNKNOWN_OUTCOME));
    }

    private void submitUnlessApplied(ReconfigCommand.ChangeRequest command) {
        if (unappliedByRequestId.containsKey(command.requestId())) {
            submitCommand.accept(command.toCommand());
            runAfterReadBarrier.accept(EMPTY_PAYLOAD, () -> submitUnlessApplied(command));
        }
    }
}
