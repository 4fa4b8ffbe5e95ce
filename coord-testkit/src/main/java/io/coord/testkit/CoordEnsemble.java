package io.coord.testkit;

import io.coord.core.internal.tree.NodeRecord;
import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.transport.NetworkFaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * An ensemble that runs in this JVM, on free loopback ports and in a temporary directory. Thread-safe.
 *
 * <pre>{@code
 * try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
 *     connectTo(ensemble.connectString());
 *     ensemble.leader().kill();
 * }
 * }</pre>
 *
 * <p>Blocking methods time out after {@link Builder#patience(Duration)} with a {@link CoordException} that reports the
 * state of each member. Faults that affect a single member are injected through {@link EnsembleMember}.
 */
public final class CoordEnsemble implements AutoCloseable {
    private final EnsembleResources resources = new EnsembleResources();
    private final NetworkFaults networkFaults = new NetworkFaults();
    private final HistoryRecorder history = new HistoryRecorder();
    private final List<ClientLink> clientLinks = new CopyOnWriteArrayList<>();
    private final List<RandomFaults> faultSchedules = new CopyOnWriteArrayList<>();
    private final MemberRegistry registry;
    private final List<EnsembleMember> members;
    private final Duration timeout;
    private final EnsembleAwaiter awaiter;
    private final SessionFaults sessionFaults;

    private CoordEnsemble(Duration timeout, Supplier<Properties> systemProperties) {
        this.timeout = timeout;
        registry = new MemberRegistry(resources, networkFaults, history, systemProperties);
        members = registry.getMembers();
        awaiter = new EnsembleAwaiter(members, networkFaults, timeout);
        sessionFaults = new SessionFaults(members, awaiter);
    }

    /**
     * Starts {@code memberCount} members and waits until all are ready. A single member runs as a standalone server.
     */
    public static CoordEnsemble start(int memberCount) {
        return builder().members(memberCount).start();
    }

    /** Returns a builder for three members with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Starts the members that are not running, and waits until all are ready. */
    public void start() {
        members.stream().filter(member -> !member.isRunning()).forEach(EnsembleMember::restart);
        awaitReady();
    }

    /** Returns the ZooKeeper connect string that lists all members. */
    public String connectString() {
        return members.stream().map(EnsembleMember::connectString).collect(Collectors.joining(","));
    }

    /** Returns all members, running or not, in order of id. */
    public List<EnsembleMember> members() {
        return List.copyOf(members);
    }

    /** Returns the member with the given {@code id}. Ids start at 1. */
    public EnsembleMember member(int id) {
        return members.stream()
                .filter(member -> member.id() == id)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("unknown member id " + id));
    }

    /**
     * Returns the leader, waiting for an election if there is none. A leader that is frozen or partitioned from the
     * majority is ignored, even if it has not stepped down yet.
     */
    public EnsembleMember leader() {
        return awaiter.awaitLeader();
    }

    /** Returns all members except the {@link #leader}, running or not. */
    public List<EnsembleMember> followers() {
        EnsembleMember leader = leader();
        return members.stream().filter(member -> !member.equals(leader)).toList();
    }

    /** Waits until every member that is neither stopped nor frozen is ready. */
    public void awaitReady() {
        awaiter.awaitReady();
    }

    /**
     * Waits until there is a leader and the members have the same applied zxid and digest, which requires a pause in
     * writes. Ignores members that are stopped, frozen, partitioned from the leader or have a disk fault.
     */
    public void awaitConvergence() {
        awaiter.awaitConvergence();
    }

    /**
     * Adds a voter with the next id by reconfig, and returns it once it is ready.
     *
     * @throws CoordException if the reconfig is rejected, for example without {@link Builder#reconfigurable}
     */
    public EnsembleMember addMember() {
        return addMemberByReconfig(false);
    }

    /** Adds an observer in the same way as {@link #addMember} adds a voter. */
    public EnsembleMember addObserver() {
        return addMemberByReconfig(true);
    }

    /**
     * Removes {@code member} by reconfig and stops it permanently. It may be the leader or be stopped.
     *
     * @throws CoordException if the reconfig is rejected, for example without {@link Builder#reconfigurable}
     */
    public synchronized void removeMember(EnsembleMember member) {
        history.recordFault("remove member " + member.id());
        registry.removeMember(requireMember(member), leader().server(), timeout);
    }

    /** Transfers leadership to {@code successor} and waits until it is the leader. */
    public void moveLeadershipTo(EnsembleMember successor) {
        history.recordFault("move leadership to member " + successor.id());
        awaiter.transferLeadership(requireMember(successor));
    }

    /**
     * Partitions two groups of members by dropping traffic silently: no data is delivered, no connection is refused,
     * and no socket closes until a member times out. Clients can still reach every member. Partitions accumulate until
     * {@link #heal}.
     */
    public void partition(Collection<EnsembleMember> first, Collection<EnsembleMember> second) {
        blockRoutes(first, second);
        blockRoutes(second, first);
        history.recordFault("partition " + listIds(first) + " from "
                + listIds(second.stream()
                        .filter(member -> !first.contains(member))
                        .toList()));
    }

    /** Partitions two members from each other. */
    public void partition(EnsembleMember first, EnsembleMember second) {
        partition(List.of(first), List.of(second));
    }

    /** Like {@link #partition}, but established connections still carry data from receivers to senders. */
    public void partitionOneWay(Collection<EnsembleMember> senders, Collection<EnsembleMember> receivers) {
        blockRoutes(senders, receivers);
        history.recordFault("block traffic from " + listIds(senders) + " to " + listIds(receivers));
    }

    private void blockRoutes(Collection<EnsembleMember> senders, Collection<EnsembleMember> receivers) {
        for (EnsembleMember sender : senders) {
            receivers.forEach(receiver -> networkFaults.blockRoute(
                    requireMember(sender).id(), requireMember(receiver).id()));
        }
    }

    /** Blocks traffic from {@code sender} to {@code receiver}. */
    public void partitionOneWay(EnsembleMember sender, EnsembleMember receiver) {
        partitionOneWay(List.of(sender), List.of(receiver));
    }

    /** Partitions {@code member} from all other members. */
    public void isolate(EnsembleMember member) {
        partition(List.of(member), members);
    }

    /** Adds {@code delay} of latency in each direction between {@code member} and all other members. */
    public void delay(EnsembleMember member, Duration delay) {
        requireNonNegative(delay);
        history.recordFault("delay member " + member.id() + " by " + delay.toMillis() + " ms");
        for (EnsembleMember peer : members) {
            networkFaults.setDelay(requireMember(member).id(), peer.id(), delay);
            networkFaults.setDelay(peer.id(), member.id(), delay);
        }
    }

    /** Limits each link between {@code member} and another member to {@code bytesPerSecond} in each direction. */
    public void limitBandwidth(EnsembleMember member, long bytesPerSecond) {
        if (bytesPerSecond < 1) {
            throw new IllegalArgumentException("bytesPerSecond must be at least 1, got " + bytesPerSecond);
        }
        history.recordFault("limit member " + requireMember(member).id() + " to " + bytesPerSecond + " bytes/s");
        for (EnsembleMember peer : members) {
            networkFaults.setBandwidth(member.id(), peer.id(), bytesPerSecond);
            networkFaults.setBandwidth(peer.id(), member.id(), bytesPerSecond);
        }
    }

    /** Creates a network path for one client, which can be partitioned or delayed by itself. It closes with the ensemble. */
    public synchronized ClientLink newClientLink() {
        ClientLink link = new ClientLink(clientLinks.size() + 1, history);
        clientLinks.add(link);
        try {
            for (EnsembleMember member : members) {
                link.addRelay(member.clientPort());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return link;
    }

    /** Starts injecting every kind of random fault, each for up to two seconds. */
    public RandomFaults startRandomFaults(long seed) {
        return startRandomFaults(seed, Duration.ofSeconds(2), EnumSet.allOf(RandomFaults.Kind.class));
    }

    /** Starts injecting random faults of {@code kinds}, each for up to {@code maxDuration}, into the current members and links. */
    public RandomFaults startRandomFaults(long seed, Duration maxDuration, Set<RandomFaults.Kind> kinds) {
        history.recordFault("start random faults with seed " + seed);
        RandomFaults faults = new RandomFaults(this, List.copyOf(clientLinks), seed, maxDuration, kinds);
        faultSchedules.add(faults);
        return faults;
    }

    /**
     * Removes all partitions, delays and bandwidth limits, including those of client links. Buffered data is delivered on the
     * connections that are still open.
     */
    public void heal() {
        history.recordFault("heal");
        clientLinks.forEach(ClientLink::clearFaults);
        networkFaults.heal();
    }

    /**
     * Expires a session on the server. On return, its ephemeral nodes are deleted and their watches have fired. The
     * client is disconnected and detects the expiry when it reconnects.
     *
     * @throws IllegalArgumentException if {@code sessionId} is unknown
     */
    public void expireSession(long sessionId) {
        history.recordFault("expire session 0x" + Long.toHexString(sessionId));
        sessionFaults.expireSession(sessionId);
    }

    /**
     * Closes a client connection from the server side. The session remains open.
     *
     * @throws IllegalArgumentException if the session has no connection
     */
    public void dropConnection(long sessionId) {
        history.recordFault("drop the connection of session 0x" + Long.toHexString(sessionId));
        sessionFaults.dropConnection(sessionId);
    }

    /**
     * Lets the next write on the session's current connection commit, then closes the connection instead of replying.
     * The client receives {@code ConnectionLoss} for a write that took effect.
     *
     * @throws IllegalArgumentException if the session has no connection
     */
    public void loseNextWriteReply(long sessionId) {
        history.recordFault("lose the next write reply of session 0x" + Long.toHexString(sessionId));
        sessionFaults.loseNextWriteReply(sessionId);
    }

    /**
     * Advances session and node timers by {@code duration} without waiting. Sessions connected to a member of the
     * quorum stay open. Before this returns, other sessions expire if their timeout has elapsed, and expired TTL and
     * container nodes are deleted. The members' wall clocks also advance. Election timers and clients are unaffected.
     */
    public void advanceTime(Duration duration) {
        requireNonNegative(duration);
        history.recordFault("advance time by " + duration.toMillis() + " ms");
        sessionFaults.advanceTime(duration);
    }

    /** Returns a line for each member's role, progress and faults, and for each client link. Does not wait for a leader. */
    public String describe() {
        return awaiter.describeMembers()
                + clientLinks.stream().map(link -> "\n" + link).collect(Collectors.joining());
    }

    /** Returns the last 50,000 each of the faults, requests and session ends, in the order in which they began. */
    public List<HistoryEvent> history() {
        return history.getEvents();
    }

    /**
     * Returns what explains a test's failure, in at most a few hundred lines: {@link #describe}, the seeds of random faults, the
     * end of the history, a sample of the tree, and the ephemeral nodes of the sessions that have ended last.
     */
    public String report() {
        List<NodeRecord> nodes = findMostAdvancedMember()
                .flatMap(member ->
                        member.queryMember(server -> server.getStateMachine().dumpNodes()))
                .orElse(List.of());
        List<Long> seeds = faultSchedules.stream().map(RandomFaults::getSeed).toList();
        return describe()
                + (seeds.isEmpty() ? "" : "\nseeds of the random faults: " + seeds)
                + FailureReport.format(history.getEvents(), nodes, history.getEndedEphemeralLines());
    }

    /** Returns one line per node, from the member with the highest applied zxid. Does not wait for a leader. */
    public String dumpTree() {
        return findMostAdvancedMember().map(EnsembleMember::dumpTree).orElse("no member is in service");
    }

    /** Terminates all members, regardless of injected faults, and deletes the temporary directory. Idempotent. */
    @Override
    public synchronized void close() {
        try (resources) {
            faultSchedules.forEach(RandomFaults::stop);
            clientLinks.forEach(ClientLink::close);
            terminateMembersFrom(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Terminates the members from {@code index} on, continuing if one of them throws. */
    private void terminateMembersFrom(int index) {
        if (index < members.size()) {
            try {
                members.get(index).terminate();
            } finally {
                terminateMembersFrom(index + 1);
            }
        }
    }

    private Optional<EnsembleMember> findMostAdvancedMember() {
        return members.stream()
                .flatMap(member ->
                        member
                                .queryMember(server ->
                                        Map.entry(member, server.getReplica().getAppliedZxid()))
                                .stream())
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    private synchronized EnsembleMember addMemberByReconfig(boolean isObserver) {
        try {
            EnsembleMember joiner = registry.addMember(isObserver, leader().server(), timeout);
            joiner.server().awaitReady(timeout);
            return joiner;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private EnsembleMember requireMember(EnsembleMember member) {
        if (!members.contains(member)) {
            throw new IllegalArgumentException(member + " is not a member of this ensemble");
        }
        return member;
    }

    private static List<Integer> listIds(Collection<EnsembleMember> group) {
        return group.stream().map(EnsembleMember::id).toList();
    }

    static void validateSetting(String key, String value) {
        new ServerConfigBuilder().set(key, value);
    }

    static void requireNonNegative(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("duration must not be negative, got " + duration);
        }
    }

    /** Configures an ensemble. A builder can start any number of ensembles. */
    public static final class Builder {
        private final Map<String, String> settings = new HashMap<>();
        private final Map<Integer, Map<String, String>> settingsByMemberId = new HashMap<>();
        private final NavigableMap<Integer, Map<String, String>> explicitMembers = new TreeMap<>();
        private int voterCount = 3;
        private int observerCount;
        private Duration timeout = Duration.ofSeconds(30);
        private Supplier<Properties> systemProperties = Properties::new;

        private Builder() {}

        /** Sets the number of voters. */
        public Builder members(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("member count must be at least 1, got " + count);
            }
            voterCount = count;
            return this;
        }

        /** Sets the number of observers. Their ids follow those of the voters. */
        public Builder observers(int count) {
            if (count < 0) {
                throw new IllegalArgumentException("observer count must not be negative, got " + count);
            }
            observerCount = count;
            return this;
        }

        /**
         * Adds a member that is configured like a zoo.cfg, with its own {@code server.N} lines, or none if it is standalone. An
         * unknown key causes only a warning. Such members replace those of {@link #members} and {@link #observers}.
         */
        public Builder member(int id, Map<String, String> zooCfg) {
            explicitMembers.put(id, Map.copyOf(zooCfg));
            return this;
        }

        /** Enables adding and removing members, down to one. A single member then does not run as a standalone server. */
        public Builder reconfigurable() {
            return set("reconfigEnabled", "true").set("standaloneEnabled", "false");
        }

        /**
         * Sets the zoo.cfg setting {@code key} for all members.
         *
         * @throws CoordException if the key is unknown or the value is invalid
         */
        public Builder set(String key, String value) {
            validateSetting(key, value);
            settings.put(key, value);
            return this;
        }

        /** Sets the zoo.cfg setting {@code key} for one member, overriding the value for all members. */
        public Builder set(int memberId, String key, String value) {
            validateSetting(key, value);
            settingsByMemberId.computeIfAbsent(memberId, _ -> new HashMap<>()).put(key, value);
            return this;
        }

        /** Makes each member read the {@code zookeeper.*} settings in {@code source}, such as {@code System::getProperties}, whenever it starts. Other settings override them. */
        public Builder systemProperties(Supplier<Properties> source) {
            systemProperties = source;
            return this;
        }

        /** Sets the timeout of the ensemble's blocking methods. The default is 30 seconds. */
        public Builder patience(Duration timeout) {
            requireNonNegative(timeout);
            this.timeout = timeout;
            return this;
        }

        /** Creates an ensemble whose ports are known, and whose members have not started. The caller must close it. */
        public CoordEnsemble build() {
            for (int id : settingsByMemberId.keySet()) {
                if (explicitMembers.isEmpty()
                        ? id < 1 || id > voterCount + observerCount
                        : !explicitMembers.containsKey(id)) {
                    throw new IllegalArgumentException("memberId " + id + " has settings but is outside the id range "
                            + (explicitMembers.isEmpty()
                                    ? "1 to " + (voterCount + observerCount)
                                    : explicitMembers.keySet()));
                }
            }
            return closeOnFailure(new CoordEnsemble(timeout, systemProperties), this::createMembers);
        }

        /** Starts the members and waits until all are ready. On failure, all resources are released. */
        public CoordEnsemble start() {
            return closeOnFailure(build(), ensemble -> ensemble.start());
        }

        private void createMembers(CoordEnsemble ensemble) {
            try {
                if (explicitMembers.isEmpty()) {
                    ensemble.registry.createInitialMembers(voterCount, observerCount, settings, settingsByMemberId);
                } else {
                    ensemble.registry.createExplicitMembers(settings, explicitMembers);
                    settingsByMemberId.forEach(
                            (id, memberSettings) -> memberSettings.forEach(ensemble.member(id)::set));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private static CoordEnsemble closeOnFailure(CoordEnsemble ensemble, Consumer<CoordEnsemble> step) {
            try {
                step.accept(ensemble);
                return ensemble;
            } catch (RuntimeException | Error e) {
                try (ensemble) {
                    throw e;
                }
            }
        }
    }
}
