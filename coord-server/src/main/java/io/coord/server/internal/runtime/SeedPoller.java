package io.coord.server.internal.runtime;

import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.membership.JoinReply;
import io.coord.server.internal.text.TextEscaper;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.storage.RecoveredState;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a member's seeds to admit it, from the opening of its storage until it serves. A member without a membership in its log
 * starts only when it has been admitted, or founds the ensemble. Confined to the event loop.
 */
final class SeedPoller {
    private static final Logger LOG = LoggerFactory.getLogger(ServerRuntime.class);
    private static final long POLL_INTERVAL_MILLIS = 100;

    /** The members of an ensemble try to reach an absent one every second, so a founder would have heard from them by then. */
    private static final long FOUNDING_DELAY_MILLIS = 2_500;

    /** A seed that is starting refuses connections, which is not worth a log line. */
    private static final long LOG_DELAY_MILLIS = 3_000;

    private final ServerConfig config;
    private final MemberAddress self;
    private final MemberEventLoop memberLoop;
    private final PeerSet peerSet;
    private final Consumer<ServerConfig> startMember;
    private final boolean corrupt;
    private final boolean mayFound;
    private final long startMillis;
    private final Set<InetSocketAddress> seedsWithoutEnsemble = new HashSet<>();
    private final Map<InetSocketAddress, String> loggedProblems = new HashMap<>();
    private long lastEnsembleSignMillis;
    private boolean memberStarted;
    private boolean stopped;

    /** @param startMember is called once, with the configuration that has the member's bootstrap members */
    SeedPoller(
            ServerConfig config,
            RecoveredState recovered,
            MemberEventLoop memberLoop,
            PeerSet peerSet,
            Consumer<ServerConfig> startMember) {
        this.config = config;
        this.memberLoop = memberLoop;
        this.peerSet = peerSet;
        this.startMember = startMember;
        self = config.getMembers().findAddress(config.getId()).orElseThrow();
        corrupt = recovered.origin() == RecoveredState.Origin.CORRUPT;
        mayFound = isOwnAddress(config.get(Settings.JOIN).getFirst()) && !self.observer() && !corrupt;
        memberStarted = Replica.findLoggedMembership(recovered).isPresent();
        startMillis = memberLoop.getMonotonicMillis();
        lastEnsembleSignMillis = startMillis;
    }

    void start() {
        if (memberStarted) {
            startMember.accept(config);
        }
        config.get(Settings.JOIN).forEach(this::pollSeed);
    }

    void stop() {
        stopped = true;
    }

    /** Returns why the member has not started, or null. */
    @Nullable
    String getOutageReason() {
        return memberStarted || stopped ? null : "no seed has admitted it yet";
    }

    /** Returns true if this member waits to be admitted, and has never been in an ensemble. */
    boolean knowsNoEnsemble() {
        return !memberStarted && !stopped && !corrupt;
    }

    /** Postpones founding an ensemble, because one seems to exist that has this member's id. */
    void onSignOfEnsemble() {
        lastEnsembleSignMillis = memberLoop.getMonotonicMillis();
    }

    private void pollSeed(InetSocketAddress seed) {
        MemberServer member = memberLoop.getMember();
        if (stopped || (member != null && member.getMembershipManager().hasServed())) {
            return;
        }
        if (isOwnAddress(seed)) {
            onSeedPolled(seed, true);
            return;
        }
        memberLoop.getPeerTransport().askSeed(seed, self, replies -> {
            List<CompletableFuture<Boolean>> results = replies.stream()
                    .map(reply -> reply.handle((value, failure) ->
                            failure == null ? handleReply(seed, value) : handleFailure(seed, failure)))
                    .toList();
            CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                    .whenComplete((_, failure) -> onSeedPolled(
                            seed, failure == null && results.stream().allMatch(CompletableFuture::join)));
        });
    }

    /** Returns true if the seed knows of no ensemble. */
    private boolean handleReply(InetSocketAddress seed, JoinReply reply) {
        switch (reply) {
            case JoinReply.NoEnsemble _ ->
                logProblem(seed, "it knows of no ensemble, which only the first seed founds");
            case JoinReply.Refused(String reason) -> logProblem(seed, reason);
            case JoinReply.Members(MemberList members)
            when !members.contains(self.id()) -> logProblem(seed, "it has no quorum, or another change is in progress");
            case JoinReply.Members(MemberList members)
            when memberStarted -> {
                if (!stopped) {
                    peerSet.addTemporaryPeers(members.getPeerAddresses());
                }
            }
            case JoinReply.Members(MemberList members) ->
                startOnce(config.withBootstrapMembers(members), "joins the ensemble of " + members);
        }
        return reply instanceof JoinReply.NoEnsemble;
    }

    /** Returns true if the seed is not running. One that does not answer, or has other credentials, may have an ensemble. */
    private boolean handleFailure(InetSocketAddress seed, Throwable failure) {
        logProblem(seed, String.valueOf(failure.getMessage()));
        return failure instanceof ConnectException
                || failure instanceof NoRouteToHostException
                || failure instanceof UnknownHostException;
    }

    private void onSeedPolled(InetSocketAddress seed, boolean withoutEnsemble) {
        if (withoutEnsemble) {
            seedsWithoutEnsemble.add(seed);
        } else {
            seedsWithoutEnsemble.remove(seed);
            onSignOfEnsemble();
        }
        if (mayFound && seedsWithoutEnsemble.containsAll(config.get(Settings.JOIN))) {
            if (memberLoop.getMonotonicMillis() - lastEnsembleSignMillis >= FOUNDING_DELAY_MILLIS) {
                startOnce(config, "founds an ensemble: it is the first seed, has no membership, and has found none");
            } else if (lastEnsembleSignMillis - startMillis > LOG_DELAY_MILLIS && isOwnAddress(seed)) {
                logProblem(seed, "other members know this one; add one of them to " + Settings.JOIN);
            }
        }
        if (!stopped) {
            memberLoop.schedule(() -> pollSeed(seed), POLL_INTERVAL_MILLIS);
        }
    }

    private void startOnce(ServerConfig memberConfig, String description) {
        if (!memberStarted && !stopped) {
            memberStarted = true;
            LOG.info("Member {} {}", self.id(), description);
            startMember.accept(memberConfig);
        }
    }

    private void logProblem(InetSocketAddress seed, String problem) {
        if (!stopped
                && memberLoop.getMonotonicMillis() - startMillis > LOG_DELAY_MILLIS
                && !problem.equals(loggedProblems.put(seed, problem))) {
            LOG.warn(
                    "Member {} cannot join through the seed {} yet: {}",
                    self.id(),
                    HostPortParser.formatHostPort(seed.getHostString(), seed.getPort()),
                    TextEscaper.escapeNonPrintable(problem));
        }
    }

    private boolean isOwnAddress(InetSocketAddress seed) {
        return seed.getHostString().equalsIgnoreCase(self.peerHost()) && seed.getPort() == self.peerPort();
    }
}
