package io.coord.zab.internal.api;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The members of an ensemble. The addresses and the payload are opaque to the protocol, which only replicates them.
 *
 * @param voters the address of each voting member, sorted by id
 * @param observers the address of each member that replicates the log without voting, sorted by id
 * @param payload application data stored with this membership; it must not be modified
 */
public record Membership(Map<Integer, String> voters, Map<Integer, String> observers, byte[] payload) {
    /** @throws IllegalArgumentException if there is no voter, or an id is negative or has both roles */
    public Membership {
        voters = Collections.unmodifiableMap(new TreeMap<>(voters));
        observers = Collections.unmodifiableMap(new TreeMap<>(observers));
        if (voters.isEmpty()) {
            throw new IllegalArgumentException("An ensemble needs at least one voter, but voters is empty");
        }
        if (!Collections.disjoint(voters.keySet(), observers.keySet())) {
            throw new IllegalArgumentException("A member cannot be both a voter and an observer: voters="
                    + voters.keySet() + ", observers=" + observers.keySet());
        }
        if (voters.keySet().stream().anyMatch(id -> id < 0)
                || observers.keySet().stream().anyMatch(id -> id < 0)) {
            throw new IllegalArgumentException(
                    "Member ids must not be negative: voters=" + voters.keySet() + ", observers=" + observers.keySet());
        }
    }

    /** Returns a membership with no observers and an empty payload. */
    public static Membership ofVoters(Map<Integer, String> voters) {
        return new Membership(voters, Map.of(), new byte[0]);
    }

    /** Returns the address of every voter and observer, sorted by id. */
    public Map<Integer, String> addresses() {
        Map<Integer, String> addresses = new TreeMap<>(voters);
        addresses.putAll(observers);
        return addresses;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Membership that
                && voters.equals(that.voters)
                && observers.equals(that.observers)
                && Arrays.equals(payload, that.payload);
    }

    @Override
    public int hashCode() {
        return Objects.hash(voters, observers, Arrays.hashCode(payload));
    }

    @Override
    public String toString() {
        return "voters " + voters + (observers.isEmpty() ? "" : ", observers " + observers);
    }
}
