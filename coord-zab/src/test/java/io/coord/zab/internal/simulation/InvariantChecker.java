package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.log.Zxid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Observes every member and fails the run when a safety invariant is violated. A command that any member applies counts
 * as acknowledged.
 */
final class InvariantChecker {
    private record AppliedCommand(long zxid, long chainHash) {}

    private record VoteKey(long directoryId, int epoch) {}

    private final Map<VoteKey, Integer> votedFor = new HashMap<>();
    private final List<AppliedCommand> history = new ArrayList<>();
    private final Map<Integer, Integer> leadersByEpoch = new HashMap<>();
    private final TreeMap<Long, Membership> membershipsByZxid = new TreeMap<>();
    private final Set<Integer> receivedPayloadIds = new HashSet<>();
    private int lastId;

    /** Returns an id that no client or read barrier payload has used. */
    int allocateId() {
        return ++lastId;
    }

    /** Returns the number of commands that any member has applied. */
    int getAppliedCount() {
        return history.size();
    }

    /** Returns the hash of the whole history. */
    long getChainHash() {
        return history.isEmpty() ? 0 : history.getLast().chainHash();
    }

    /** Returns the latest membership that any member has applied, or null. */
    Membership getLatestMembership() {
        return membershipsByZxid.isEmpty()
                ? null
                : membershipsByZxid.lastEntry().getValue();
    }

    /**
     * Accepts the loss of all commands after the first {@code appliedCount}, as an operator does in an unsafe recovery.
     */
    void truncateHistory(int appliedCount) {
        history.subList(appliedCount, history.size()).clear();
    }

    void onCommandApplied(int appliedCount, long zxid, long chainHash) {
        if (appliedCount == history.size() + 1) {
            checkInvariant(
                    appliedCount == 1 || zxid > history.get(appliedCount - 2).zxid(),
                    "Order: the zxid did not increase",
                    zxid);
            history.add(new AppliedCommand(zxid, chainHash));
        }
        checkInvariant(
                history.get(appliedCount - 1).equals(new AppliedCommand(zxid, chainHash)),
                "Agreement: histories differ",
                zxid);
    }

    void onSnapshotInstalled(int appliedCount, long zxid, long chainHash) {
        checkInvariant(
                appliedCount == 0 || history.get(appliedCount - 1).chainHash() == chainHash,
                "Agreement: a snapshot differs",
                zxid);
        checkInvariant(
                appliedCount == history.size() || history.get(appliedCount).zxid() > zxid,
                "A snapshot lacks applied commands",
                zxid);
        checkInvariant(
                appliedCount == 0 || history.get(appliedCount - 1).zxid() <= zxid,
                "A snapshot includes commands after its zxid",
                zxid);
    }

    void onVote(long directoryId, int epoch, int candidateId) {
        int firstCandidateId = votedFor.computeIfAbsent(new VoteKey(directoryId, epoch), _ -> candidateId);
        checkInvariant(firstCandidateId == candidateId, "Election: a member voted twice", Zxid.of(epoch, 0));
    }

    void onLeaderElected(int memberId, int epoch) {
        checkInvariant(
                leadersByEpoch.putIfAbsent(epoch, memberId) == null,
                "Election: two leaders were elected in one epoch",
                Zxid.of(epoch, 0));
    }

    /** Checks that a leader that accepts commands has applied every command acknowledged in an earlier epoch. */
    void onLeaderEstablished(int epoch, int appliedCount) {
        long epochStartZxid = Zxid.of(epoch, 0);
        checkInvariant(
                appliedCount >= history.size() || history.get(appliedCount).zxid() > epochStartZxid,
                "Durability: a leader lacks acknowledged writes",
                epochStartZxid);
    }

    void onMembershipChanged(Membership membership, long zxid) {
        checkInvariant(
                membershipsByZxid.computeIfAbsent(zxid, _ -> membership).equals(membership),
                "Memberships differ",
                zxid);
    }

    void onPayloadReceived(int payloadId) {
        receivedPayloadIds.add(payloadId);
    }

    boolean hasReceivedPayload(int payloadId) {
        return receivedPayloadIds.contains(payloadId);
    }

    private static void checkInvariant(boolean condition, String message, long zxid) {
        if (!condition) {
            throw new AssertionError(message + " at zxid " + Zxid.toString(zxid));
        }
    }
}
