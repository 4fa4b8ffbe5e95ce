package io.coord.server.internal.config;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/**
 * Members with their roles and {@code server.N} addresses. Immutable. A member's address may be unknown, because the
 * log omits an address with a wildcard host until another member's static config supplies the real one.
 */
public final class MemberList {
    public static final MemberList EMPTY = new MemberList(new TreeMap<>());

    private record Member(boolean observer, Optional<MemberAddress> address) {}

    private final SortedMap<Integer, Member> membersById;

    private MemberList(SortedMap<Integer, Member> membersById) {
        this.membersById = membersById;
    }

    /** Returns a copy with member {@code id} added or replaced. {@code observer} overrides the role in {@code address}. */
    public MemberList withMember(int id, boolean observer, Optional<MemberAddress> address) {
        SortedMap<Integer, Member> copy = new TreeMap<>(membersById);
        copy.put(id, new Member(observer, address.map(knownAddress -> knownAddress.withRole(observer))));
        return new MemberList(copy);
    }

    /** Returns a copy with {@code addresses} added, replacing any member with the same id. */
    public MemberList withMembers(Collection<MemberAddress> addresses) {
        SortedMap<Integer, Member> copy = new TreeMap<>(membersById);
        addresses.forEach(address -> copy.put(address.id(), new Member(address.observer(), Optional.of(address))));
        return new MemberList(copy);
    }

    public MemberList withoutMembers(Set<Integer> ids) {
        SortedMap<Integer, Member> copy = new TreeMap<>(membersById);
        copy.keySet().removeAll(ids);
        return new MemberList(copy);
    }

    /** Returns a copy in which each address with a wildcard peer host is unknown, since no peer can connect to it. */
    public MemberList withoutWildcardAddresses() {
        SortedMap<Integer, Member> copy = new TreeMap<>(membersById);
        copy.replaceAll((_, member) -> new Member(
                member.observer(), member.address().filter(address -> !HostPortParser.isWildcard(address.peerHost()))));
        return new MemberList(copy);
    }

    /** Returns a copy whose unknown addresses are taken from {@code other}. The roles do not change. */
    public MemberList fillUnknownAddresses(MemberList other) {
        SortedMap<Integer, Member> copy = new TreeMap<>(membersById);
        copy.replaceAll((id, member) -> new Member(
                member.observer(),
                member.address().or(() -> other.findAddress(id).map(address -> address.withRole(member.observer())))));
        return new MemberList(copy);
    }

    public int size() {
        return membersById.size();
    }

    public boolean isEmpty() {
        return membersById.isEmpty();
    }

    public boolean contains(int id) {
        return membersById.containsKey(id);
    }

    /** Returns the ids of all members, in ascending order. */
    public Set<Integer> getIds() {
        return Collections.unmodifiableSet(membersById.keySet());
    }

    public SortedSet<Integer> getVoterIds() {
        return selectIds(false);
    }

    public SortedSet<Integer> getObserverIds() {
        return selectIds(true);
    }

    /** Returns the known addresses, in ascending id order. */
    public List<MemberAddress> getAddresses() {
        return membersById.values().stream()
                .flatMap(member -> member.address().stream())
                .toList();
    }

    /** Returns the known addresses of the peer ports by id, unresolved. */
    public Map<Integer, InetSocketAddress> getPeerAddresses() {
        Map<Integer, InetSocketAddress> peerAddresses = new TreeMap<>();
        getAddresses()
                .forEach(address -> peerAddresses.put(
                        address.id(), InetSocketAddress.createUnresolved(address.peerHost(), address.peerPort())));
        return peerAddresses;
    }

    /** Returns empty if {@code id} is not a member or its address is unknown. */
    public Optional<MemberAddress> findAddress(int id) {
        return Optional.ofNullable(membersById.get(id)).flatMap(Member::address);
    }

    public boolean hasSameRoles(MemberList other) {
        return getVoterIds().equals(other.getVoterIds()) && getObserverIds().equals(other.getObserverIds());
    }

    /** Returns true if the lists are equal, ignoring addresses that only one of them knows. */
    public boolean isConsistentWith(MemberList other) {
        return fillUnknownAddresses(other).equals(other.fillUnknownAddresses(this));
    }

    /** Returns true if {@code predicate} holds for the ids of more than half of the voters. */
    public boolean hasMajority(IntPredicate predicate) {
        Set<Integer> voterIds = getVoterIds();
        return 2 * voterIds.stream().filter(predicate::test).count() > voterIds.size();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof MemberList that && membersById.equals(that.membersById);
    }

    @Override
    public int hashCode() {
        return membersById.hashCode();
    }

    @Override
    public String toString() {
        Set<Integer> observerIds = getObserverIds();
        return "the voters " + getVoterIds() + (observerIds.isEmpty() ? "" : " and the observers " + observerIds);
    }

    private SortedSet<Integer> selectIds(boolean observer) {
        return membersById.entrySet().stream()
                .filter(entry -> entry.getValue().observer() == observer)
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
