package io.coord.server.internal.simulation;

import java.util.Objects;
import java.util.function.Supplier;

/** The invariants that a run checks. A failure message starts with the name of the violated one. */
enum Check {
    /** A member votes for at most one candidate per epoch, and an epoch has at most one leader. */
    ELECTION,
    /** Members apply the same entries, and their trees and sessions equal the model's. */
    AGREEMENT,
    /** An entry that any member has applied stays in the history. */
    DURABILITY,
    /** Each reply equals the model's at its zxid, and a sync covers everything that was committed before it. */
    LINEARIZABILITY,
    /** An acknowledged write took effect once, at the zxid of its reply. */
    EXACTLY_ONCE,
    /** A session's requests are executed and replied to in the order sent, and its zxid never decreases. */
    SESSION_ORDER,
    /** Before each reply, a connection has received exactly the watch events expected up to that reply's zxid. */
    WATCHES,
    /** Every ephemeral node has a session, and a session is rejected only after it has ended. */
    SESSIONS,
    /** A running client is disconnected before its session expires. */
    LEASE,
    /** A fast leader change disconnects no client of another member. */
    SEAMLESS_FAILOVER,
    /** The membership changes only as a reconfig requested, once per request, and never contains a wildcard address. */
    MEMBERSHIP,
    /** Every buffer, file and watch is released. */
    NO_LEAK,
    /** No member fails, unless its disk does. */
    NO_FAILURE,
    /**
     * After the last fault, every member serves requests, every client completes a write, and abandoned sessions
     * expire.
     */
    PROGRESS;

    void require(boolean condition, Supplier<String> message) {
        if (!condition) {
            throw createViolation(message.get());
        }
    }

    void requireEqual(Object expected, Object actual, Supplier<String> subject) {
        if (!Objects.equals(expected, actual)) {
            throw createViolation(subject.get() + ": expected " + expected + " but found " + actual);
        }
    }

    AssertionError createViolation(String message) {
        return new AssertionError(this + ": " + message);
    }
}
