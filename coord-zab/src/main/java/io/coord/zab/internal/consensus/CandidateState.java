package io.coord.zab.internal.consensus;

import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;

/**
 * The candidate role: votes for itself in a new epoch, and requests the other votes while its own is being synced. It wins
 * only once that one is durable, and times out only while no voter is still syncing its vote.
 */
final class CandidateState implements RoleState {
    private static final int MAX_BACKOFF_EXPONENT = 4;

    private final Replica replica;
    private final ReplicatedLog log;
    private final ElectionState election;

    private final VoteTally votes;

    private final int timeoutTicks;
    private int elapsedTicks;
    private int idleTicks;
    private boolean voteRequestsDue = true;

    CandidateState(Replica replica, VoteTally votes) {
        this.replica = replica;
        log = replica.getLog();
        election = replica.getElection();
        this.votes = votes;
        // Randomize the timeout to avoid split votes, and double it per failed election so that delayed votes arrive in
        // time.
        int minTimeoutTicks = replica.getLimits().electionStepTimeoutTicks()
                << Math.min(election.getAndIncrementAttemptCount(), MAX_BACKOFF_EXPONENT);
        timeoutTicks = minTimeoutTicks + replica.getContext().getRandom().nextInt(minTimeoutTicks);
    }

    @Override
    public void onMessage(int senderId, MessageEnvelope envelope) {
        if (envelope.message() instanceof VoteResponse) {
            votes.addVote(senderId, envelope.directoryId());
        } else if (envelope.message() instanceof PreVoteResponse && elapsedTicks < replica.getDiskStallTimeoutTicks()) {
            // The sender is syncing its vote. A new epoch would only queue another sync behind that one.
            idleTicks = 0;
        }
    }

    @Override
    public void onLinkUp(int peerId) {
        voteRequestsDue = true;
    }

    @Override
    public void tick() {
        if (!election.isDurable()) {
            // Repeated requests would keep the voters waiting for a candidate whose disk may have stalled.
            return;
        }
        voteRequestsDue = true;
        elapsedTicks++;
        if (idleTicks++ == timeoutTicks + election.getSaveLatencyTicks()) {
            replica.transitionToLooking(
                    "election for epoch " + election.getEpoch() + " timed out with votes from " + votes.getVoterIds());
        }
    }

    @Override
    public void processPendingWork() {
        if (election.isDurable() && votes.hasWon(log.getLatestConfig())) {
            replica.transitionToLeader(votes);
        } else if (voteRequestsDue && log.isSynced()) {
            voteRequestsDue = false;
            for (int peerId : replica.getLiveness().getConnectedPeers()) {
                if (!votes.getVoterIds().contains(peerId)) {
                    replica.getSender().sendMessage(peerId, new VoteRequest(log.getLastZxid()));
                }
            }
        }
    }
}
