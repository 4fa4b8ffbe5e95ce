package io.coord.zab.internal.membership;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's replicated configuration (Raft's cluster configuration). Every control entry and every snapshot holds
 * a complete config, and a member uses the last one in its log, committed or not.
 *
 * @param membershipZxid the entry that introduced {@code membership}, or 0 if it is the bootstrap membership and not
 *     logged yet
 * @param incomingMembership during joint consensus, the new membership; a quorum then needs a majority of both
 * @param membershipToRestore after an unsafe recovery, the membership to restore once a majority of it has
 *     resynchronized
 * @param directoryIds the data directory id of each voter for which one is known
 * @param featureLevel the ensemble's {@link FeatureLevel}
 */
public record QuorumConfig(
        ClusterIdentity identity,
        Membership membership,
        long membershipZxid,
        @Nullable Membership incomingMembership,
        @Nullable Membership membershipToRestore,
        Map<Integer, Long> directoryIds,
        int featureLevel,
        EpochHistory epochHistory) {

    /** Discards the directory ids of members that are not voters. */
    public QuorumConfig {
        Map<Integer, Long> voterDirectoryIds = new TreeMap<>();
        for (Map.Entry<Integer, Long> entry : directoryIds.entrySet()) {
            if (isVoterIn(membership, entry.getKey()) || isVoterIn(incomingMembership, entry.getKey())) {
                voterDirectoryIds.put(entry.getKey(), entry.getValue());
            }
        }
        directoryIds = Collections.unmodifiableMap(voterDirectoryIds);
    }

    /** Returns the config of a member whose log and snapshot contain none. */
    public static QuorumConfig bootstrap(Membership bootstrapMembership) {
        return bootstrap(bootstrapMembership, BootstrapSnapshotId.NONE);
    }

    /** Returns the config of a member that holds only the bootstrap snapshot {@code snapshotId}. */
    public static QuorumConfig bootstrap(Membership bootstrapMembership, BootstrapSnapshotId snapshotId) {
        return new QuorumConfig(
                new ClusterIdentity(0, false, 0, snapshotId),
                bootstrapMembership,
                0,
                null,
                null,
                Map.of(),
                FeatureLevel.INITIAL,
                EpochHistory.EMPTY);
    }

    /**
     * Returns true if applying this config at {@code appliedZxid} delivers {@code membership} to the application: it is
     * logged, and either that entry introduced it or a snapshot has just replaced the application's state.
     */
    public boolean deliversMembership(long appliedZxid, boolean fromSnapshot) {
        return membershipZxid != 0 && (fromSnapshot || membershipZxid == appliedZxid);
    }

    public boolean isVoter(int memberId) {
        return isVoterIn(membership, memberId) || isVoterIn(incomingMembership, memberId);
    }

    /**
     * Returns true unless {@code memberId} is a voter whose recorded directory id is missing or differs from
     * {@code directoryId}. Such a voter may have forgotten its votes and acks, so they do not count toward a quorum.
     */
    public boolean matchesDirectoryId(int memberId, long directoryId) {
        Long recordedId = directoryIds.get(memberId);
        return recordedId == null ? !isVoter(memberId) : recordedId == directoryId;
    }

    /** Returns the ids of the voters, of both memberships during joint consensus. */
    public SortedSet<Integer> getVoterIds() {
        SortedSet<Integer> voterIds = new TreeSet<>(membership.voters().keySet());
        if (incomingMembership != null) {
            voterIds.addAll(incomingMembership.voters().keySet());
        }
        return voterIds;
    }

    /** Returns the highest value that a quorum of voters has reached. No value may be negative. */
    public long computeQuorumValue(IntToLongFunction valueOfVoter) {
        long majorityValue = computeMajorityValue(membership, valueOfVoter);
        return incomingMembership == null
                ? majorityValue
                : Math.min(majorityValue, computeMajorityValue(incomingMembership, valueOfVoter));
    }

    /** Returns true if the given members form a quorum, counting only those whose directory id matches. */
    public boolean isQuorum(Map<Integer, Long> directoryIdsByMember) {
        return computeQuorumValue(memberId -> {
                    Long directoryId = directoryIdsByMember.get(memberId);
                    return directoryId != null && matchesDirectoryId(memberId, directoryId) ? 1 : 0;
                })
                > 0;
    }

    /** Returns true if more than half of the voters of {@code membership} satisfy {@code predicate}. */
    public static boolean isMajority(Membership membership, IntPredicate predicate) {
        return computeMajorityValue(membership, memberId -> predicate.test(memberId) ? 1 : 0) > 0;
    }

    /** Returns the address of every member of any membership in this config. On a conflict, the newer address wins. */
    public Map<Integer, String> addresses() {
        Map<Integer, String> addresses = new TreeMap<>(membership.addresses());
        if (membershipToRestore != null) {
            addresses.putAll(membershipToRestore.addresses());
        }
        if (incomingMembership != null) {
            addresses.putAll(incomingMembership.addresses());
        }
        return addresses;
    }

    /** Returns the first config of a new ensemble, which logs the bootstrap membership at {@code zxid}. */
    public QuorumConfig withEnsembleId(long ensembleId, long zxid) {
        return new QuorumConfig(
                new ClusterIdentity(ensembleId, false, 0, identity.bootstrapSnapshot()),
                membership,
                zxid,
                null,
                null,
                directoryIds,
                featureLevel,
                epochHistory);
    }

    /** Returns a copy that marks the ensemble id as committed. */
    public QuorumConfig withEnsembleIdCommitted() {
        ClusterIdentity committedIdentity = new ClusterIdentity(
                identity.ensembleId(), true, identity.unsafeRecoveryZxid(), identity.bootstrapSnapshot());
        return new QuorumConfig(
                committedIdentity,
                membership,
                membershipZxid,
                incomingMembership,
                membershipToRestore,
                directoryIds,
                featureLevel,
                epochHistory);
    }

    public QuorumConfig withDirectoryId(int memberId, long directoryId) {
        Map<Integer, Long> updatedIds = new TreeMap<>(directoryIds);
        updatedIds.put(memberId, directoryId);
        return new QuorumConfig(
                identity,
                membership,
                membershipZxid,
                incomingMembership,
                membershipToRestore,
                updatedIds,
                featureLevel,
                epochHistory);
    }

    public QuorumConfig withFeatureLevel(int newFeatureLevel) {
        return new QuorumConfig(
                identity,
                membership,
                membershipZxid,
                incomingMembership,
                membershipToRestore,
                directoryIds,
                newFeatureLevel,
                epochHistory);
    }

    /** Returns the config that begins {@code epoch}. */
    public QuorumConfig withEpoch(EpochHistory.Epoch epoch) {
        return new QuorumConfig(
                identity,
                membership,
                membershipZxid,
                incomingMembership,
                membershipToRestore,
                directoryIds,
                featureLevel,
                epochHistory.withEpoch(epoch));
    }

    /** Returns the joint consensus config, which needs a majority of both memberships. */
    public QuorumConfig enterJointConfig(Membership targetMembership) {
        return new QuorumConfig(
                identity, membership, membershipZxid, targetMembership, null, directoryIds, featureLevel, epochHistory);
    }

    /** Returns the config that completes a membership change, and leaves any joint consensus, at {@code zxid}. */
    public QuorumConfig withMembership(Membership targetMembership, long zxid) {
        return new QuorumConfig(identity, targetMembership, zxid, null, null, directoryIds, featureLevel, epochHistory);
    }

    /**
     * Returns the config for an unsafe recovery at {@code zxid}: {@code memberId} is the only voter, the other members
     * are observers, and the previous membership is kept in {@code membershipToRestore}.
     */
    public QuorumConfig forceSingleVoter(int memberId, long directoryId, long zxid) {
        Membership fullMembership = incomingMembership != null
                ? incomingMembership
                : membershipToRestore != null ? membershipToRestore : membership;
        String address = Objects.requireNonNull(addresses().get(memberId));
        Map<Integer, String> observers = new TreeMap<>(fullMembership.addresses());
        observers.remove(memberId);
        Membership singleVoterMembership =
                new Membership(Map.of(memberId, address), observers, fullMembership.payload());
        ClusterIdentity recoveredIdentity =
                new ClusterIdentity(identity.ensembleId(), true, zxid, identity.bootstrapSnapshot());
        return new QuorumConfig(
                recoveredIdentity,
                singleVoterMembership,
                zxid,
                null,
                fullMembership,
                Map.of(memberId, directoryId),
                featureLevel,
                epochHistory);
    }

    private static boolean isVoterIn(@Nullable Membership membership, int memberId) {
        return membership != null && membership.voters().containsKey(memberId);
    }

    private static long computeMajorityValue(Membership membership, IntToLongFunction valueOfVoter) {
        Set<Integer> voters = membership.voters().keySet();
        long[] values = new long[voters.size()];
        int voterCount = 0;
        for (int memberId : voters) {
            values[voterCount++] = valueOfVoter.applyAsLong(memberId);
        }
        Arrays.sort(values);
        return values[(voterCount - 1) / 2];
    }
}
