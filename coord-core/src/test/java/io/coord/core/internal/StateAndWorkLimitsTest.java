package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ALICE_ONLY_ACL;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.createWithData;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setAcl;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.command.ErrorCode.AUTH_FAILED;
import static io.coord.core.internal.command.ErrorCode.NODE_EXISTS;
import static io.coord.core.internal.command.ErrorCode.NO_AUTH;
import static io.coord.core.internal.command.ErrorCode.OK;
import static io.coord.core.internal.command.ErrorCode.QUOTA_EXCEEDED;
import static io.coord.core.internal.command.ErrorCode.RUNTIME_INCONSISTENCY;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.DecodeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateAndWorkLimitsTest {
    private static final String KILOBYTE = "x".repeat(1000);

    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect(ALICE, new Identity(Identity.IP, "10.1.2.3"));

    @Test
    void stateAboveLimitRejectsGrowthAndAllowsEverythingElse() {
        client.writeAll(
                createWithData("/a", KILOBYTE), createWithData("/b", KILOBYTE), create("/e", NodeCreateMode.EPHEMERAL));
        setLimit(1);

        assertThat(client.executeForCode(create("/c"))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(client.executeForCode(setData("/a", KILOBYTE + "x"))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(client.executeForCode(setAcl("/a", ALICE_ONLY_ACL))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(client.executeForCode(create("/a"))).isEqualTo(NODE_EXISTS);
        assertThat(client.getStat("/a").version()).isZero();
        client.writeAll(
                setData("/a", "y".repeat(1000)), setData("/a", "short"), delete("/b"), new WriteRequest.CloseSession());
        StateMachineClient newClient = member.connect();
        newClient.writeAll(new WriteRequest.Authenticate(List.of(ALICE)));
        assertThat(newClient.executeForCode(new WriteRequest.Authenticate(List.of(createIdentity(10_000)))))
                .isEqualTo(AUTH_FAILED);
        assertThat(newClient.getChildren("/")).containsExactlyInAnyOrder("a", "zookeeper");
    }

    @Test
    void stateGrowsExactlyToLimit() {
        client.writeAll(create("/a"));
        setLimit(member.state.getSizeBytes() + 1000);

        assertThat(client.executeForCode(setData("/a", KILOBYTE + "x"))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(client.executeForCode(setData("/a", KILOBYTE))).isEqualTo(OK);
    }

    @Test
    void multiAtLimitIsJudgedByItsNetGrowth() {
        client.writeAll(createWithData("/a", KILOBYTE));
        setLimit(member.state.getSizeBytes());
        client.read(new ReadRequest.AddWatch(path("/"), true));

        assertThat(client.writeMulti(setData("/a", KILOBYTE), create("/b"), create("/c")))
                .map(StateMachineClient::getErrorCode)
                .containsExactly(OK, QUOTA_EXCEEDED, RUNTIME_INCONSISTENCY);
        assertThat(client.drainEvents()).isEmpty();
        assertThat(client.writeMulti(createWithData("/b", KILOBYTE), delete("/a")))
                .noneMatch(RequestResult.ErrorResult.class::isInstance);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void membersWithDifferentHashSeedsAndRestartsRejectSameWrites(long seed) throws DecodeException {
        TestMember otherMember = new TestMember(TestMember.loadSnapshot(member.takeSnapshot(), 2));
        otherMember.zxid = member.zxid;
        RandomCommandGenerator generator = new RandomCommandGenerator(seed, 0);
        int rejectedCount = 0;
        for (int i = 0; i < 3000; i++) {
            Command command = member.state.getSettings().hasLimits()
                    ? generator.nextCommand(member.state, member.timeMillis)
                    : createSettings(ReplicatedSettings.LATEST_VERSION, 8000);
            rejectedCount += StateMachineClient.getErrorCode(member.apply(command)) == QUOTA_EXCEEDED ? 1 : 0;
            otherMember.apply(command);
            if (i % 100 == 0) {
                otherMember.restartFromSnapshot();
            }
        }

        assertThat(rejectedCount).isPositive();
        assertThat(ComparableState.of(otherMember.state)).isEqualTo(ComparableState.of(member.state));
        assertThat(otherMember.state.getDigest()).isEqualTo(member.state.getDigest());
    }

    @Test
    void multiThatKeepsRecountingQuotaIsRefusedExceptUnderEarlierSettings() {
        client.writeAll(create("/q"), create("/zookeeper/quota/q"));
        IntStream.range(0, 10_000).forEach(i -> client.writeAll(create("/q/" + i)));
        List<WriteRequest> recounts = new ArrayList<>();
        for (int i = 0; i < 250; i++) {
            recounts.add(create("/zookeeper/quota/q/zookeeper_stats"));
            recounts.add(delete("/zookeeper/quota/q/zookeeper_stats"));
        }
        assertThat(client.writeMulti(recounts.toArray(WriteRequest[]::new)))
                .noneMatch(RequestResult.ErrorResult.class::isInstance);

        setLimit(Long.MAX_VALUE);

        assertThat(client.writeMulti(recounts.toArray(WriteRequest[]::new)))
                .map(StateMachineClient::getErrorCode)
                .element(2 * 200 - 1)
                .isEqualTo(QUOTA_EXCEEDED);
        client.writeAll(recounts.getFirst());
    }

    /** A scan of the ACL for each check would take minutes. */
    @ParameterizedTest
    @ValueSource(strings = {Identity.DIGEST, Identity.IP})
    @Timeout(20)
    void checksAgainstHugeAclAreCheap(String scheme) {
        List<AclEntry> acl = new ArrayList<>();
        for (int i = 0; i < 30_000; i++) {
            String id = scheme.equals(Identity.IP)
                    ? "11." + (i / 256) + "." + (i % 256) + ".0/" + (24 + i % 9)
                    : "user" + i + ":hash";
            acl.add(new AclEntry(AclEntry.READ, new Identity(scheme, id)));
        }
        acl.add(new AclEntry(AclEntry.READ, scheme.equals(Identity.IP) ? new Identity(scheme, "10.0.0.0/8") : ALICE));
        client.writeAll(createWithAcl("/a", acl));
        setLimit(Long.MAX_VALUE);

        for (int round = 0; round < 5; round++) {
            assertThat(client.writeMulti(Collections.nCopies(55_000, new WriteRequest.Check(path("/a"), 0))
                            .toArray(WriteRequest[]::new)))
                    .containsOnly(RequestResult.EMPTY);
            RequestResult reads = client.read(
                    new ReadRequest.MultiRead(Collections.nCopies(55_000, new ReadRequest.GetData(path("/a"), false))));
            assertThat(((RequestResult.MultiResult) reads).results())
                    .allMatch(RequestResult.DataResult.class::isInstance);
        }
        assertThat(member.connect().executeForCode(watchData("/a"))).isEqualTo(NO_AUTH);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, ReplicatedSettings.LATEST_VERSION})
    void expandedIdentityIsStoredOnceAfterLoad(int settingsVersion) throws DecodeException {
        member.apply(createSettings(settingsVersion, Long.MAX_VALUE));
        StateMachineClient longClient = member.connect(createIdentity(60_000));
        for (int i = 1; i <= 100; i++) {
            longClient.writeAll(createWithAcl("/" + i, List.of(new AclEntry(i, new Identity(Identity.AUTH, "")))));
        }
        long snapshotBytes =
                member.takeSnapshot().stream().mapToLong(chunk -> chunk.length).sum();

        member.restartFromSnapshot();

        List<Identity> identities = member.state.dumpNodes().stream()
                .map(node -> node.acl().getFirst().identity())
                .filter(identity -> identity.scheme().equals(Identity.DIGEST))
                .toList();
        assertThat(identities).hasSize(100).allMatch(identity -> identity == identities.getFirst());
        assertThat(snapshotBytes).isBetween(0L, settingsVersion == 1 ? 7_000_000L : 200_000L);
    }

    @Test
    void expiredPathsAreFoundInBoundedPortions() {
        String parent = "/" + "p".repeat(100_000);
        client.writeAll(create(parent));
        for (int i = 0; i < 30; i++) {
            client.writeAll(
                    create(parent + "/" + i, NodeCreateMode.CONTAINER),
                    create(parent + "/" + i + "/c"),
                    delete(parent + "/" + i + "/c"));
        }

        assertThat(member.state.findExpiredNodes(member.timeMillis, 10_000)).hasSize(11);
    }

    private void setLimit(long maxStateBytes) {
        member.apply(createSettings(ReplicatedSettings.LATEST_VERSION, maxStateBytes));
    }

    private static Command createSettings(int version, long maxStateBytes) {
        return new Command.UpdateSettings(
                new ReplicatedSettings(version, false, false, true, 0, Set.of(), 64, false, maxStateBytes));
    }

    private static Identity createIdentity(int nameLength) {
        return new Identity(Identity.DIGEST, "u".repeat(nameLength) + ":hash");
    }
}
