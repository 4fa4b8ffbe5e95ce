package io.coord.server.internal.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.RequestResult;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.log.Zxid;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reacts on one member to the membership entries that {@link EntryApplier} applies: replies to requesters, publishes
 * {@code /zookeeper/config} and the endpoints, and drives changes on the leader. It never modifies replicated state.
 */
public final class MembershipManager {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipManager.class);

    private final ServerConfig config;
    private final Replica replica;
    private final EntryApplier applier;
    private final Consumer<Command> submitCommand;
    private final BiConsumer<byte[], Runnable> runAfterReadBarrier;
    private final Consumer<MemberEndpoints> endpointsListener;
    private final MemberList configuredMembers;
    private final ReconfigRequestTracker requestTracker;
    private final JoinProposer joinProposer;

    private MemberList peers = MemberList.EMPTY;
    private @Nullable LeaderReconfigDriver leaderDriver;
    private @Nullable String exclusionReason;
    private boolean caughtUp;
    private boolean hasServed;
    private String lastWarning = "";

    /**
     * Creates the manager of one member.
     *
     * @param submitCommand submits a command to the leader; it is lost if there is no leader or the leader changes
     * @param runAfterReadBarrier delivers a payload to the leader, unless it is empty, and runs an action once every
     *     command submitted so far has been applied on this member or is permanently lost
     * @param endpointsListener called when the peers or the listen addresses may have changed
     */
    public MembershipManager(
            ServerConfig config,
            Replica replica,
            EntryApplier applier,
            RandomGenerator random,
            Consumer<Command> submitCommand,
            BiConsumer<byte[], Runnable> runAfterReadBarrier,
            Consumer<MemberEndpoints> endpointsListener) {
        this.config = config;
        this.replica = replica;
        this.applier = applier;
        this.submitCommand = submitCommand;
        this.runAfterReadBarrier = runAfterReadBarrier;
        this.endpointsListener = endpointsListener;
        configuredMembers = config.getAdvertisedMembers();
        requestTracker = new ReconfigRequestTracker(submitCommand, runAfterReadBarrier);
        joinProposer = new JoinProposer(config, applier, requestTracker, random);
    }

    /** Returns the membership with which this server would bootstrap an ensemble. */
    public static Membership createBootstrapMembership(ServerConfig config) {
        return MembershipCodec.toMembership(config.getBootstrapMembers(), MembershipOrigin.forBootstrap(config));
    }

    /**
     * Returns the members as of the last applied entry, or none on a standalone server. The static config supplies the
     * addresses that the log does not have.
     */
    public MemberList getMembers() {
        return config.isStandalone() ? MemberList.EMPTY : getAppliedMembers().fillUnknownAddresses(config.getMembers());
    }

    /** Returns the members as of the last applied entry, exactly as the log has them. */
    public MemberList getAppliedMembers() {
        return applier.getAppliedMembership().members();
    }

    /** Returns why this member must not serve clients even with a leader, or null. */
    public @Nullable String getExclusionReason() {
        return exclusionReason;
    }

    /** Returns true if this member has been caught up, and not excluded, at any time since it started. */
    public boolean hasServed() {
        return hasServed;
    }

    /** Returns true if this member has served, and has been removed since. */
    public boolean wasRemoved() {
        return hasServed && !getAppliedMembers().contains(config.getId());
    }

    /** Returns true if {@code change} is valid now, and its result does not include this member. */
    public boolean wouldRemoveThisMember(MembershipChange change) {
        AppliedMembership applied = applier.getAppliedMembership();
        return ReconfigResult.checkAvailability(config).isEmpty()
                && change.validate(applied.members(), applied.version()).isEmpty()
                && !change.applyTo(applied.members()).contains(config.getId());
    }

    /** Answers {@code joiner}, which has proved that it has the peer credentials, and starts adding it if necessary. */
    public JoinReply onJoinRequest(MemberAddress joiner) {
        return joinProposer.handleRequest(
                joiner,
                MembershipCodec.toMemberList(replica.getLatestMembership()).fillUnknownAddresses(configuredMembers),
                caughtUp && exclusionReason == null);
    }

    /**
     * Starts a change for the application, without an ACL check. {@code callback} runs on the event loop.
     *
     * @param requestId a random id that identifies the change when it is applied
     */
    public void requestChange(MembershipChange change, long requestId, Consumer<ReconfigResult> callback) {
        ReconfigResult.checkAvailability(config)
                .ifPresentOrElse(
                        callback,
                        () -> requestTracker.submitChange(
                                new ReconfigCommand.ChangeRequest(requestId, change), callback));
    }

    /**
     * Called after a session's reconfig request is applied.
     *
     * @param clientCallback null unless the session is connected to this member
     */
    public void onRequestApplied(ReconfigOutcome outcome, @Nullable Consumer<RequestResult> clientCallback) {
        Consumer<ReconfigResult> callback = clientCallback == null
                ? null
                : result -> clientCallback.accept(
                        result.isSuccess()
                                ? applier.getStateMachine().readConfigNode()
                                : new RequestResult.ErrorResult(result.error()));
        requestTracker.handleOutcome(outcome, callback);
        if (leaderDriver != null && outcome instanceof ReconfigOutcome.Unauthorized request) {
            leaderDriver.rejectIfNoQuorum(request);
        }
        reconcileIfLeader();
    }

    /** Called after {@code command}, which belongs to no session, is applied. */
    public void onCommandApplied(ReconfigCommand command, ReconfigOutcome outcome) {
        requestTracker.onCommandApplied(command, outcome);
        reconcileIfLeader();
    }

    /** Called after the membership that took effect at {@code zxid} is applied, including during log replay. */
    public void onMembershipApplied(long zxid) {
        AppliedMembership applied = applier.getAppliedMembership();
        applier.getStateMachine().publishConfig(formatConfigNodeData(applied.version()), applied.version());
        requestTracker.completeRequest(applied.origin().requestZxid(), ReconfigResult.SUCCESS);
        exclusionReason = findExclusionReason();
        if (caughtUp) {
            LOG.info(
                    "Member {} applied a membership with {} at zxid {}",
                    config.getId(),
                    applied.members(),
                    Zxid.toString(zxid));
            activateMembership();
        }
        reconcileIfLeader();
    }

    public void onPeersChanged(Map<Integer, String> addresses) {
        MemberList loggedMembers = MembershipCodec.toMemberList(replica.getLatestMembership());
        if (peers.isEmpty() && !loggedMembers.contains(config.getId()) && !config.isJoining()) {
            LOG.warn(
                    "Member {} serves no clients until it is added: the last membership in its log has {}",
                    config.getId(),
                    loggedMembers);
        }
        peers = MembershipCodec.toMemberList(addresses);
        publishEndpoints();
    }

    public void onLeaderReachable(boolean leading) {
        leaderDriver = leading ? new LeaderReconfigDriver(config, replica, applier, submitCommand) : null;
        if (leading) {
            reconcileIfLeader();
        } else {
            runAfterReadBarrier.accept(StaticConfigTracker.encodeReport(config), () -> {});
        }
    }

    public void onCaughtUp() {
        caughtUp = true;
        activateMembership();
    }

    public void onLeaderLost() {
        leaderDriver = null;
        caughtUp = false;
    }

    /** Handles a read barrier payload on the leader. Returns false if it is not a static config report. */
    public boolean handleBarrierPayload(byte[] payload) {
        boolean isReport = StaticConfigTracker.isReport(payload);
        if (isReport && leaderDriver != null) {
            leaderDriver.onStaticConfigReport(payload);
        }
        return isReport;
    }

    public void tick(long elapsedMillis) {
        if (caughtUp && awaitsPromotion()) {
            joinProposer.submitPromotion();
        }
        if (leaderDriver != null) {
            leaderDriver.tick(elapsedMillis);
        }
    }

    /** Completes the pending requests with an unknown outcome, when the member closes or installs a snapshot. */
    public void failPendingRequests() {
        requestTracker.failPendingRequests();
    }

    /** Returns the data of {@code /zookeeper/config}, which is empty on a standalone server. */
    private byte[] formatConfigNodeData(long version) {
        if (config.isStandalone()) {
            return new byte[0];
        }
        String serverLines = getMembers().getAddresses().stream()
                .map(address -> address.toConfigLine() + "\n")
                .collect(Collectors.joining());
        return (serverLines + "version=" + Long.toHexString(version)).getBytes(UTF_8);
    }

    private void reconcileIfLeader() {
        if (leaderDriver != null) {
            leaderDriver.reconcile();
        }
    }

    private void publishEndpoints() {
        MembershipOrigin latestOrigin = MembershipOrigin.of(replica.getLatestMembership());
        endpointsListener.accept(MemberEndpoints.of(config, peers, latestOrigin, hasServed));
    }

    private @Nullable String findExclusionReason() {
        MemberList members = getAppliedMembers();
        if (!members.contains(config.getId())) {
            return (hasServed ? "it was removed from the ensemble" : "it is not in the ensemble") + ", which has "
                    + members;
        }
        if (awaitsPromotion()) {
            return "it is joining, and is not a voter yet";
        }
        // Otherwise it would serve alongside the other configured members, if they bootstrapped a separate ensemble.
        boolean awaitsExpansion =
                members.size() == 1 && configuredMembers.getVoterIds().size() > 1 && followsStaticConfig();
        return awaitsExpansion
                ? "its data is that of a single server, and it waits for a majority of " + configuredMembers
                : null;
    }

    private boolean awaitsPromotion() {
        return !hasServed && joinProposer.awaitsPromotion();
    }

    private boolean followsStaticConfig() {
        MembershipOrigin origin = applier.getAppliedMembership().origin();
        return StaticConfigTracker.isStaticConfigAuthoritative(config, origin) && !origin.isReconfig();
    }

    /** Publishes the endpoints and logs any new warning. Called only when the applied membership is the current one. */
    private void activateMembership() {
        hasServed |= exclusionReason == null;
        publishEndpoints();
        String warning = buildWarning();
        if (!warning.isEmpty() && !warning.equals(lastWarning)) {
            LOG.warn("Member {} {}", config.getId(), warning);
        }
        lastWarning = warning;
    }

    private String buildWarning() {
        if (config.isJoining() && (exclusionReason == null || !hasServed)) {
            return "";
        }
        if (exclusionReason != null) {
            return "serves no clients: " + exclusionReason;
        }
        if (configuredMembers.hasSameRoles(getAppliedMembers())) {
            return "";
        }
        String advice = followsStaticConfig()
                ? "A configured member list takes effect once the leader and a majority of both the old and the new voters run with it."
                : "Copy the lines of /zookeeper/config into the configuration, in case this member loses its data.";
        return "has " + configuredMembers + " in its configuration, but the ensemble has " + getAppliedMembers() + ". "
                + advice;
    }
}
