package io.coord.testkit;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The network between one client and the ensemble. Give {@link #connectString} to that client only: a fault then applies to
 * all its connections and sessions, also to those that it opens later. Obtain one from {@link CoordEnsemble#newClientLink}.
 */
public final class ClientLink {
    private final String name;
    private final HistoryRecorder history;
    private final LinkConditions conditions = new LinkConditions();
    private final List<TcpRelay> relays = new ArrayList<>();

    ClientLink(int number, HistoryRecorder history) {
        name = "client link " + number;
        this.history = history;
    }

    /** Returns a connect string that reaches, through this link, the members that the ensemble had when it was created. */
    public String connectString() {
        return relays.stream()
                .map(relay -> ReservedPort.HOST + ":" + relay.getPort())
                .collect(Collectors.joining(","));
    }

    /** Stops all traffic in both directions until {@link #heal}. No socket closes, and a new connection gets no response. */
    public void partition() {
        history.recordFault("partition " + name);
        conditions.setPartitioned(true);
    }

    /** Adds {@code delay} of latency in each direction, until {@link #heal}. */
    public void delay(Duration delay) {
        CoordEnsemble.requireNonNegative(delay);
        history.recordFault("delay " + name + " by " + delay.toMillis() + " ms");
        conditions.setDelay(delay);
    }

    /** Removes the partition and the delay. Buffered data is delivered on the connections that are still open. */
    public void heal() {
        history.recordFault("heal " + name);
        clearFaults();
    }

    /** Returns the link's name and its faults. */
    @Override
    public String toString() {
        return name + ": " + conditions;
    }

    void addRelay(int memberPort) throws IOException {
        relays.add(new TcpRelay(memberPort, conditions));
    }

    void clearFaults() {
        conditions.setDelay(Duration.ZERO);
        conditions.setPartitioned(false);
    }

    void close() {
        relays.forEach(TcpRelay::close);
    }
}
