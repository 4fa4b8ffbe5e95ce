package io.coord.tenants.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.core.ThrowingRunnable;

/** Three server processes, and the faults that every tenant must tolerate. */
public final class TenantEnsemble {
    /** The session timeout that every tenant requests. */
    public static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);

    private static final Duration TICK_TIME = Duration.ofSeconds(2);

    /** ZooKeeper rounds a session's expiry up to a tick. The second tick lets the tenants react to the expiry. */
    public static final Duration EXPIRY_OBSERVATION_PERIOD = SESSION_TIMEOUT.plus(TICK_TIME.multipliedBy(2));

    private static final int MEMBER_COUNT = 3;

    private final Testbed testbed;
    private final List<TenantEnsembleMember> members = new ArrayList<>();
    private final ZnodeReader znodeReader;
    private ServerImplementation server;

    private TenantEnsemble(
            Testbed testbed, ServerImplementation server, List<String> extraSettings, List<String> jvmFlags)
            throws IOException {
        this.testbed = testbed;
        this.server = server;
        List<String> settings = new ArrayList<>(
                List.of("tickTime=" + TICK_TIME.toMillis(), "initLimit=10", "syncLimit=5", "admin.enableServer=false"));
        settings.addAll(extraSettings);
        for (int id = 1; id <= MEMBER_COUNT; id++) {
            settings.add("server." + id + "=" + testbed.reserveAddress() + ":" + testbed.reservePort());
        }
        for (int id = 1; id <= MEMBER_COUNT; id++) {
            members.add(new TenantEnsembleMember(testbed, id, settings, jvmFlags));
        }
        startAll();
        znodeReader = new ZnodeReader(getConnectString());
        testbed.closeAfterTest(znodeReader::close);
    }

    /** Starts the server under test, and waits until every member is serving. */
    public static TenantEnsemble start(Testbed testbed) throws IOException {
        return start(testbed, ServerImplementation.fromSystemProperty());
    }

    public static TenantEnsemble start(Testbed testbed, ServerImplementation server) throws IOException {
        return new TenantEnsemble(testbed, server, List.of(), List.of());
    }

    /** Starts the server under test with {@code settings} as extra lines of zoo.cfg. */
    public static TenantEnsemble start(Testbed testbed, List<String> settings, List<String> jvmFlags)
            throws IOException {
        return new TenantEnsemble(testbed, ServerImplementation.fromSystemProperty(), settings, jvmFlags);
    }

    public String getConnectString() {
        return members.stream().map(TenantEnsembleMember::getClientAddress).collect(joining(","));
    }

    public String getFollowersConnectString() {
        return members.stream()
                .filter(TenantEnsembleMember::isFollower)
                .map(TenantEnsembleMember::getClientAddress)
                .collect(joining(","));
    }

    public ZnodeReader getZnodeReader() {
        return znodeReader;
    }

    /** Kills the leader, and restarts it after the other two members have elected a new one. */
    public void killAndRestartLeader() throws IOException {
        TenantEnsembleMember leader = members.stream()
                .filter(TenantEnsembleMember::isLeader)
                .findAny()
                .orElseThrow();
        leader.kill();
        testbed.awaitCondition("another member is the leader")
                .until(() -> members.stream().anyMatch(TenantEnsembleMember::isLeader));
        leader.start(server);
        awaitAllServing();
    }

    /** Kills every member, and starts {@code newServer} on the same files and ports. */
    public void replaceServer(ServerImplementation newServer) throws IOException {
        members.forEach(TenantEnsembleMember::kill);
        server = newServer;
        startAll();
    }

    /**
     * Injects {@code fault}, and asserts for longer than the session timeout that the tenant keeps its sessions and
     * roles.
     *
     * @param root the subtree in which every ephemeral node must keep its owner
     * @param roleReader returns the role assignment as the tenant reports it, which must not change
     */
    public void assertRolesUnchangedAfter(Fault fault, String root, Callable<?> roleReader) throws Exception {
        Map<String, Long> ownersBefore = znodeReader.readEphemeralOwners(root);
        assertThat(ownersBefore).as("the ephemeral nodes under %s", root).isNotEmpty();
        Object rolesBefore = roleReader.call();

        fault.inject();

        assertHoldsPastSessionTimeout("ephemeral owners and roles are unchanged", () -> {
            assertThat(znodeReader.readEphemeralOwners(root)).isEqualTo(ownersBefore);
            assertThat(roleReader.call()).isEqualTo(rolesBefore);
        });
    }

    /** Polls {@code assertion} for {@link #EXPIRY_OBSERVATION_PERIOD}, and fails on its first failure. */
    public void assertHoldsPastSessionTimeout(String expectation, ThrowingRunnable assertion) {
        // untilAsserted would ignore a failure and restart the period.
        testbed.awaitCondition(expectation).during(EXPIRY_OBSERVATION_PERIOD).until(() -> {
            assertThatCode(assertion::run).doesNotThrowAnyException();
            return true;
        });
    }

    private void startAll() throws IOException {
        for (TenantEnsembleMember member : members) {
            member.start(server);
        }
        awaitAllServing();
    }

    private void awaitAllServing() {
        testbed.awaitCondition("every member is serving")
                .until(() -> members.stream().allMatch(member -> member.isFollower() || member.isLeader()));
    }

    /** A fault to inject into the ensemble. */
    @FunctionalInterface
    public interface Fault {
        void inject() throws IOException;
    }
}
