package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.createWithData;
import static io.coord.core.internal.TestRequests.setAcl;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.worldAcl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.WriteRequest;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the digests after two writes that differ in content, but not in length. */
@ParameterizedClass
@MethodSource("getDifferingWrites")
record ContentDigestTest(WriteRequest first, WriteRequest second) {
    private static final Command ENABLE_CONTENT_DIGEST = new Command.UpdateSettings(new ReplicatedSettings(
            ReplicatedSettings.CONTENT_DIGEST_VERSION,
            false,
            false,
            false,
            0,
            Set.of(),
            4,
            false,
            ReplicatedSettings.UNLIMITED));

    static List<Arguments> getDifferingWrites() {
        return List.of(
                arguments(create("/a"), create("/b")),
                arguments(createWithData("/a", "100"), createWithData("/a", "900")),
                arguments(createWithAcl("/a", worldAcl(AclEntry.READ)), createWithAcl("/a", worldAcl(AclEntry.ALL))),
                arguments(setData("/", "100"), setData("/", "900")),
                arguments(setAcl("/", worldAcl(AclEntry.READ)), setAcl("/", worldAcl(AclEntry.ALL))));
    }

    @Test
    void digestCoversContent() {
        assertThat(computeDigest(first, true))
                .isEqualTo(computeDigest(first, true))
                .isNotEqualTo(computeDigest(second, true));
    }

    @Test
    void enablingContentDigestCoversExistingNodes() {
        assertThat(computeDigest(first, false))
                .isEqualTo(computeDigest(first, false))
                .isNotEqualTo(computeDigest(second, false));
    }

    private static long computeDigest(WriteRequest write, boolean enablesFirst) {
        TestMember member = new TestMember();
        if (enablesFirst) {
            member.apply(ENABLE_CONTENT_DIGEST);
        }
        member.connect().writeAll(write);
        member.apply(ENABLE_CONTENT_DIGEST);
        return member.state.getDigest();
    }
}
