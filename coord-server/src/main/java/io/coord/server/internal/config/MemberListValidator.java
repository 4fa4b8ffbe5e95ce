package io.coord.server.internal.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The rules for a member list, from a static config or from a reconfig. Every member runs them when it applies a
 * reconfig, so the outcome for an entry that is already in a log must never change. Hosts are compared as written.
 */
public final class MemberListValidator {
    /** The maximum number of voters in an ensemble. */
    public static final int MAX_VOTERS = 7;

    /** A peer or client address of {@code member}. */
    private record Endpoint(MemberAddress member, String host, int port) {}

    private MemberListValidator() {}

    /** Returns why {@code members} cannot form an ensemble, or empty if they can. */
    public static Optional<String> findError(MemberList members, int minVoterCount) {
        int voterCount = members.getVoterIds().size();
        if (voterCount > MAX_VOTERS) {
            return Optional.of("the member list has " + voterCount + " voters, but the maximum is " + MAX_VOTERS);
        }
        if (voterCount < minVoterCount) {
            return Optional.of(
                    voterCount == 0
                            ? "the member list has 0 voters, but an ensemble needs a voter"
                            : minVoterCount == 2
                                    ? "a single voter requires standaloneEnabled=false"
                                    : "fewer than " + minVoterCount + " voters would remain");
        }
        return findDuplicate(listPeerEndpoints(members), true);
    }

    /**
     * Returns a message that names a client address which is also another client or peer address. As in ZooKeeper, that
     * rejects a reconfig, but does not prevent a server from starting.
     *
     * @param loopbackIsPerHost whether members with different peer hosts may have the same loopback address
     */
    public static Optional<String> findClientAddressConflict(MemberList members, boolean loopbackIsPerHost) {
        List<Endpoint> endpoints = new ArrayList<>(listPeerEndpoints(members));
        for (MemberAddress member : members.getAddresses()) {
            member.clientHost()
                    .filter(host -> !HostPortParser.isWildcard(host))
                    .ifPresent(host -> endpoints.add(
                            new Endpoint(member, host, member.clientPort().orElseThrow())));
        }
        return findDuplicate(endpoints, loopbackIsPerHost);
    }

    private static List<Endpoint> listPeerEndpoints(MemberList members) {
        return members.getAddresses().stream()
                .map(member -> new Endpoint(member, member.peerHost(), member.peerPort()))
                .toList();
    }

    private static Optional<String> findDuplicate(List<Endpoint> endpoints, boolean loopbackIsPerHost) {
        Map<String, Integer> idsByKey = new HashMap<>();
        for (Endpoint endpoint : endpoints) {
            String address = HostPortParser.formatHostPort(endpoint.host(), endpoint.port());
            String key = loopbackIsPerHost && HostPortParser.isLoopback(endpoint.host())
                    ? address + " on " + endpoint.member().peerHost()
                    : address;
            int id = endpoint.member().id();
            Integer otherId = idsByKey.put(key.toLowerCase(Locale.ROOT), id);
            if (otherId != null) {
                return Optional.of(
                        otherId == id
                                ? "server." + id + " has " + address + " as both its peer and its client address"
                                : "server." + otherId + " and server." + id + " have the same address " + address);
            }
        }
        return Optional.empty();
    }
}
