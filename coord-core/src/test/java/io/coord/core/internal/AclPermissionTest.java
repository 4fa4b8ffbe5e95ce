package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ALICE_ONLY_ACL;
import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setAcl;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchChildren;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.TestRequests.watchExists;
import static io.coord.core.internal.command.ErrorCode.INVALID_ACL;
import static io.coord.core.internal.command.ErrorCode.NO_AUTH;
import static io.coord.core.internal.command.ErrorCode.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AclPermissionTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient alice = member.connect(new Identity("ip", "10.1.2.3"), ALICE);
    private final StateMachineClient anonymousClient = member.connect(new Identity("ip", "fe80:0:0:0:0:0:0:1%eth0"));

    private static List<AclEntry> grantAll(String scheme, String id) {
        return List.of(new AclEntry(AclEntry.ALL, new Identity(scheme, id)));
    }

    private static List<AclEntry> readAcl(StateMachineClient client) {
        return ((RequestResult.AclResult) client.read(new ReadRequest.GetAcl(path("/a")))).acl();
    }

    @Test
    void digestIdentityContainsUserNameAndCredentialsHash() {
        assertThat(Identity.fromDigestCredentials("super:test".getBytes(UTF_8)))
                .isEqualTo(new Identity("digest", "super:D/InIHSb7yEEbrWz8b9l71RjZJU="));
    }

    @Test
    void rejectsEveryRequestWithoutPermission() {
        alice.writeAll(createWithAcl("/a", ALICE_ONLY_ACL), create("/a/open"));
        List<Request> requests = List.of(
                watchExists("/a"),
                watchData("/a"),
                watchChildren("/a"),
                new ReadRequest.GetAcl(path("/a")),
                new ReadRequest.CountDescendants(path("/a")),
                new ReadRequest.ChildrenPage(path("/a"), 0, 1),
                new WriteRequest.Check(path("/a"), -1),
                setData("/a", "x"),
                setAcl("/a", ALICE_ONLY_ACL),
                create("/a/b"),
                delete("/a/b"));
        assertThat(requests).map(anonymousClient::executeForCode).containsOnly(NO_AUTH);
        assertThat(member.state.getWatchCount()).isZero();
        assertThat(anonymousClient.executeForCode(setData("/a/open", "x"))).isEqualTo(OK);
        assertThat(requests).map(alice::executeForCode).containsOnly(OK);
        assertThat(requests).map(member.connect(Identity.SUPER)::executeForCode).containsOnly(OK);
        member.apply(new Command.UpdateSettings(
                new ReplicatedSettings(1, false, true, false, 0, Set.of(), 1, false, ReplicatedSettings.UNLIMITED)));
        assertThat(requests).map(anonymousClient::executeForCode).containsOnly(OK);
    }

    @Test
    void masksPasswordHashesWithoutAdminPermission() {
        List<AclEntry> acl = List.of(ALICE_ONLY_ACL.get(0), new AclEntry(AclEntry.READ, Identity.ANYONE));
        alice.writeAll(createWithAcl("/a", acl));
        assertThat(readAcl(alice)).isEqualTo(acl);
        assertThat(readAcl(anonymousClient)).map(entry -> entry.identity().id()).containsExactly("alice:x", "anyone");
    }

    @Test
    void expandsAuthSchemeAndRemovesDuplicateEntries() {
        AclEntry unknownBitsEntry = new AclEntry(99, Identity.ANYONE);
        alice.writeAll(createWithAcl(
                "/a", List.of(unknownBitsEntry, grantAll("auth", "ignored").get(0), unknownBitsEntry)));
        assertThat(readAcl(alice)).containsExactly(unknownBitsEntry, ALICE_ONLY_ACL.get(0));
        assertThat(anonymousClient.executeForCode(createWithAcl("/b", grantAll("auth", ""))))
                .isEqualTo(INVALID_ACL);
    }

    @Test
    void rejectsOversizedAuthSchemeExpansion() {
        StateMachineClient longIdentityClient = member.connect(new Identity("digest", "x".repeat(50_000) + ":hash"));
        List<AclEntry> acl = IntStream.range(0, 100)
                .mapToObj(permissions -> new AclEntry(permissions, new Identity("auth", "")))
                .toList();
        assertThat(longIdentityClient.executeForCode(createWithAcl("/a", acl))).isEqualTo(INVALID_ACL);
    }

    @ParameterizedTest
    @CsvSource({
        // scheme, id, validByDefault, validWithExtraSchemes
        "world,  anyone,       true,  true",
        "world,  someone,      false, false",
        "super,  '',           false, false",
        "digest, a:b,          true,  true",
        "digest, a:,           false, false",
        "digest, a:b:c,        false, false",
        "ip,     10.0.0.0/8,   true,  true",
        "ip,     10.0.0.0/33,  false, false",
        "ip,     10.0.0.256,   false, false",
        "ip,     10.0.0,       false, false",
        "ip,     localhost,    false, false",
        "ip,     ::/0,         true,  true",
        "ip,     1::2::3,      false, false",
        "ip,     1:2:3,        false, false",
        "sasl,   zk/host@REALM, false, true",
        "sasl,   a@b@c,        false, false",
        "x509,   CN=alice,     false, true",
        "x509,   alice,        false, false",
        "token,  anything,     false, true",
        "other,  anything,     false, false"
    })
    void validatesSchemeAndIdOfAclEntry(
            String scheme, String id, boolean validByDefault, boolean validWithExtraSchemes) {
        assertThat(alice.executeForCode(createWithAcl("/a", grantAll(scheme, id))))
                .isEqualTo(validByDefault ? OK : INVALID_ACL);
        member.apply(ENABLE_ALL_FEATURES);
        assertThat(alice.executeForCode(createWithAcl("/b", grantAll(scheme, id))))
                .isEqualTo(validWithExtraSchemes ? OK : INVALID_ACL);
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.2.3,    OK,      NO_AUTH",
        "10.1.2.2,    NO_AUTH, NO_AUTH",
        "10.1.2.2/31, OK,      NO_AUTH",
        "10.1.2.4/30, NO_AUTH, NO_AUTH",
        "138.0.0.0/1, NO_AUTH, NO_AUTH",
        "0.0.0.0/0,   OK,      NO_AUTH",
        "fe80::1,     NO_AUTH, OK",
        "FE80::/10,   NO_AUTH, OK",
        "fec0::/10,   NO_AUTH, NO_AUTH"
    })
    void matchesIpAddressByCidrPrefix(String cidrBlock, ErrorCode expectedForIpv4, ErrorCode expectedForIpv6) {
        alice.writeAll(createWithAcl("/a", grantAll("ip", cidrBlock)));
        assertThat(alice.executeForCode(watchData("/a"))).isEqualTo(expectedForIpv4);
        assertThat(anonymousClient.executeForCode(watchData("/a"))).isEqualTo(expectedForIpv6);
    }

    @Test
    void sharesAclAndEvictsItWithLastReference() {
        int initialAclCount = member.state.getAclCount();
        alice.writeAll(createWithAcl("/a", ALICE_ONLY_ACL), createWithAcl("/b", ALICE_ONLY_ACL), delete("/a"));
        assertThat(member.state.getAclCount()).isEqualTo(initialAclCount + 1);
        alice.writeAll(setAcl("/b", AclEntry.OPEN));
        assertThat(member.state.getAclCount()).isEqualTo(initialAclCount);
    }
}
