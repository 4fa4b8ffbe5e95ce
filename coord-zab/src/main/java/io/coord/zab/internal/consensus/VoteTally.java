package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.membership.QuorumConfig;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the votes or pre-votes for one candidate. There are two ways to win.
 *
 * <p>A <em>quorum</em> of voters whose directory ids match the recorded ones, as in Raft. They have kept all that they
 * acknowledged, so one of them holds every committed entry.
 *
 * <p><em>Every voter</em>, whatever its directory id. The candidate's log is then the most advanced one that exists. This
 * is how the first leader is elected, because an empty directory cannot tell whether it is new or was wiped. Each vote must
 * come from the directory that granted the pre-vote, which proves that all of them were cast after any loss of data.
 * Otherwise an old vote, from a member that has since elected another leader, could combine with one from a directory
 * that has forgotten that leader.
 */
final class VoteTally {
    private final ReplicaConfig replicaConfig;
    private final long localDirectoryId;
    private final Map<Integer, Long> directoryIdsByVoter = new TreeMap<>();

    /** The pre-votes that led to this election, or null if these are pre-votes themselves. */
    private final @Nullable Map<Integer, Long> preVotes;

    /** Starts a tally of pre-votes, with the candidate's own. */
    VoteTally(ReplicaConfig replicaConfig, long localDirectoryId) {
        this(replicaConfig, localDirectoryId, null);
    }

    private VoteTally(ReplicaConfig replicaConfig, long localDirectoryId, @Nullable Map<Integer, Long> preVotes) {
        this.preVotes = preVotes;
        this.replicaConfig = replicaConfig;
        this.localDirectoryId = localDirectoryId;
        reset();
    }

    /** Starts the tally of the election that follows these pre-votes. */
    VoteTally startElection() {
        return new VoteTally(replicaConfig, localDirectoryId, Map.copyOf(directoryIdsByVoter));
    }

    void reset() {
        directoryIdsByVoter.clear();
        addVote(replicaConfig.id(), localDirectoryId);
    }

    void addVote(int memberId, long directoryId) {
        directoryIdsByVoter.put(memberId, directoryId);
    }

    void removeVote(int memberId) {
        directoryIdsByVoter.remove(memberId);
    }

    Set<Integer> getVoterIds() {
        return directoryIdsByVoter.keySet();
    }

    boolean hasWon(QuorumConfig config) {
        return (config.matchesDirectoryId(replicaConfig.id(), localDirectoryId) && config.isQuorum(directoryIdsByVoter))
                || isUnanimousOrWaived(config);
    }

    /** Returns true if the votes would be a majority, were all of them to count. */
    boolean hasMajority(QuorumConfig config) {
        return config.computeQuorumValue(memberId -> directoryIdsByVoter.containsKey(memberId) ? 1 : 0) > 0;
    }

    /** Returns the voters without which the election is not unanimous. */
    SortedSet<Integer> findMissingVoterIds(QuorumConfig config) {
        SortedSet<Integer> voterIds = config.getVoterIds();
        if (voterIds.size() == 1) {
            // An older copy of a single voter's directory cannot know that the ensemble has grown since.
            voterIds.addAll(replicaConfig.bootstrapMembership().voters().keySet());
        }
        voterIds.removeIf(memberId -> directoryIdsByVoter.containsKey(memberId)
                && (preVotes == null || directoryIdsByVoter.get(memberId).equals(preVotes.get(memberId))));
        return voterIds;
    }

    /** Returns {@code config} with the directory ids that the winner of this election may record at once. */
    QuorumConfig recordDirectoryIds(QuorumConfig config) {
        QuorumConfig updatedConfig = config;
        if (isUnanimousOrWaived(config)) {
            for (Map.Entry<Integer, Long> vote : directoryIdsByVoter.entrySet()) {
                updatedConfig = updatedConfig.withDirectoryId(vote.getKey(), vote.getValue());
            }
        }
        return updatedConfig;
    }

    /** Returns true if the election is unanimous, or is the first one and the operator has accepted a majority. */
    private boolean isUnanimousOrWaived(QuorumConfig config) {
        return findMissingVoterIds(config).isEmpty()
                || (replicaConfig.bootstrapWithMajority()
                        && config.identity().ensembleId() == 0
                        && hasMajority(config));
    }
}
