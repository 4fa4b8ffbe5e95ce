package io.coord.server.internal.membership;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.MemberListValidator;
import io.coord.server.internal.config.ServerConfig;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Proposes the two changes of a join. A seed adds the joiner as an observer, and the joiner promotes itself once it has caught
 * up. Each change is conditional on the membership's version, and is repeated until it holds, so concurrent joins take turns.
 */
final class JoinProposer {
    private final ServerConfig config;
    private final EntryApplier applier;
    private final ReconfigRequestTracker requestTracker;
    private final RandomGenerator random;
    private boolean changeSubmitted;

    JoinProposer(
            ServerConfig config, EntryApplier applier, ReconfigRequestTracker requestTracker, RandomGenerator random) {
        this.config = config;
        this.applier = applier;
        this.requestTracker = requestTracker;
        this.random = random;
    }

    /**
     * Answers an authenticated joiner.
     *
     * @param members the last membership in this member's log
     * @param serving whether this member has a quorum, and can therefore add the joiner
     */
    JoinReply handleRequest(MemberAddress joiner, MemberList members, boolean serving) {
        Optional<String> refusal = ReconfigResult.checkAvailability(config)
                .map(ReconfigResult::reason)
                .or(() -> members.findAddress(joiner.id())
                        .filter(existing -> !existing.getPeerAddress().equalsIgnoreCase(joiner.getPeerAddress()))
                        .map(existing ->
                                "the id " + joiner.id() + " belongs to the member at " + existing.getPeerAddress()));
        if (refusal.isEmpty() && serving && !members.contains(joiner.id())) {
            refusal = submitAddition(joiner.withRole(true));
        }
        return refusal.<JoinReply>map(JoinReply.Refused::new).orElse(new JoinReply.Members(members));
    }

    /** Returns true if this member has joined as an observer, but is configured as a voter and there is room for one. */
    boolean awaitsPromotion() {
        MemberList members = applier.getAppliedMembership().members();
        return config.isJoining()
                && config.getMembers().getVoterIds().contains(config.getId())
                && members.getObserverIds().contains(config.getId())
                && members.getVoterIds().size() < MemberListValidator.MAX_VOTERS;
    }

    void submitPromotion() {
        submitAddition(config.getMembers().findAddress(config.getId()).orElseThrow());
    }

    /** Submits the change unless another one is in progress. Returns why it is invalid, or empty. */
    private Optional<String> submitAddition(MemberAddress member) {
        AppliedMembership applied = applier.getAppliedMembership();
        MembershipChange change = MembershipChange.ofAddition(member, applied.version());
        Optional<String> error =
                change.validate(applied.members(), applied.version()).map(ReconfigResult::reason);
        if (error.isEmpty()
                && !changeSubmitted
                && PendingMembershipChange.readFrom(applier.getStateMachine()).isEmpty()) {
            changeSubmitted = true;
            requestTracker.submitChange(
                    new ReconfigCommand.ChangeRequest(random.nextLong(), change), _ -> changeSubmitted = false);
        }
        return error;
    }
}
