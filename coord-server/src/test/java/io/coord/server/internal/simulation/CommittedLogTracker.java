package io.coord.server.internal.simulation;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Reconstructs the committed log from the batches that members append and the zxids that they apply. An entry that any
 * member applies counts as committed and is passed to the {@link ReferenceModel}.
 */
final class CommittedLogTracker {
    private record ProposedEntry(long prevZxid, long time, Command command, QuorumConfig quorumConfig) {}

    private record EpochVoteKey(long directoryId, int epoch) {}

    private final ReferenceModel model;
    private final Map<Long, ProposedEntry> proposedEntries = new HashMap<>();
    private final Set<Long> committedZxids = new HashSet<>(Set.of(0L));
    private final Map<Long, Long> digestsByZxid = new HashMap<>();
    private final Map<Integer, Integer> leadersByEpoch = new HashMap<>();
    private final Map<EpochVoteKey, Integer> votedFor = new HashMap<>();
    private long lastProposedZxid;
    private long lastCommittedZxid;

    CommittedLogTracker(ReferenceModel model) {
        this.model = model;
    }

    long getLastProposedZxid() {
        return lastProposedZxid;
    }

    long getLastCommittedZxid() {
        return lastCommittedZxid;
    }

    void onVote(long directoryId, int epoch, int candidateId) {
        int firstCandidateId = votedFor.computeIfAbsent(new EpochVoteKey(directoryId, epoch), _ -> candidateId);
        Check.ELECTION.requireEqual(firstCandidateId, candidateId, () -> "a member's vote in epoch " + epoch);
    }

    /**
     * Records {@code memberId} as the leader of {@code epoch}, and returns true if the epoch had no recorded leader.
     */
    boolean recordLeader(int memberId, int epoch) {
        Integer firstLeaderId = leadersByEpoch.putIfAbsent(epoch, memberId);
        Check.ELECTION.require(
                firstLeaderId == null || firstLeaderId == memberId,
                () -> "epoch " + epoch + " has two leaders: " + firstLeaderId + " and " + memberId);
        return firstLeaderId == null;
    }

    void onBatchAppended(EntryBatch batch) {
        if (proposedEntries.containsKey(batch.getLastZxid())) {
            return;
        }
        lastProposedZxid = Math.max(lastProposedZxid, batch.getLastZxid());
        if (batch.getKind() == EntryBatch.Kind.CONTROL) {
            proposedEntries.put(
                    batch.getLastZxid(),
                    new ProposedEntry(
                            batch.getPrevZxid(),
                            batch.getTimeMillis(),
                            null,
                            QuorumConfigCodec.decode(batch.getFirstEntry())));
            return;
        }
        batch.forEach((zxid, bytes, offset, length) -> {
            long prevZxid = zxid == batch.getFirstZxid() ? batch.getPrevZxid() : zxid - 1;
            proposedEntries.put(
                    zxid,
                    new ProposedEntry(prevZxid, batch.getTimeMillis(), decodeCommand(bytes, offset, length), null));
        });
    }

    void onApplied(SimulatedMachine member, long zxid, long digest) {
        if (!committedZxids.contains(zxid)) {
            commitThrough(zxid, member);
        }
        long firstDigest = digestsByZxid.computeIfAbsent(zxid, _ -> digest);
        Check.AGREEMENT.requireEqual(
                firstDigest, digest, () -> "the digest of " + member + " at " + Zxid.toString(zxid));
    }

    private void commitThrough(long targetZxid, SimulatedMachine member) {
        ArrayDeque<Long> newZxids = new ArrayDeque<>();
        long currentZxid = targetZxid;
        while (currentZxid > lastCommittedZxid) {
            Check.DURABILITY.require(
                    proposedEntries.containsKey(currentZxid),
                    () -> member + " applied " + Zxid.toString(targetZxid)
                            + ", whose history has an entry that no member appended");
            newZxids.push(currentZxid);
            currentZxid = proposedEntries.get(currentZxid).prevZxid();
        }
        Check.DURABILITY.require(
                currentZxid == lastCommittedZxid,
                () -> member + " applied " + Zxid.toString(targetZxid) + ", whose history lacks "
                        + Zxid.toString(lastCommittedZxid));
        lastCommittedZxid = targetZxid;
        committedZxids.addAll(newZxids);
        for (long zxid : newZxids) {
            ProposedEntry entry = proposedEntries.get(zxid);
            if (entry.command() != null) {
                model.applyCommand(zxid, entry.time(), entry.command());
            } else if (entry.quorumConfig().membershipZxid() == zxid) {
                model.membership.onMembershipCommitted(
                        zxid, entry.quorumConfig().membership());
            }
        }
    }

    private static Command decodeCommand(byte[] bytes, int offset, int length) {
        try {
            return CommandCodec.decode(bytes, offset, length);
        } catch (DecodeException e) {
            throw Check.AGREEMENT.createViolation("a member appended a malformed command: " + e.getMessage());
        }
    }
}
