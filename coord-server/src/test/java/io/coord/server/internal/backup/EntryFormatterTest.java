package io.coord.server.internal.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Operators' scripts parse these lines, so renaming a class or a field must not change them. */
class EntryFormatterTest {
    private static final NodePath PATH = NodePath.of("/a");
    private static final ByteSlice DATA = ByteSlice.of("x\n".getBytes(UTF_8));
    private static final List<Identity> IDENTITIES = List.of(new Identity(Identity.DIGEST, "bob:hash"));

    @ParameterizedTest
    @MethodSource("getCommands")
    void formatsCommand(Command command, String expectedLine) {
        assertThat(encodeAndFormat(command)).isEqualTo(expectedLine);
    }

    @ParameterizedTest
    @MethodSource("getWriteRequests")
    void formatsWriteRequest(WriteRequest request, String expectedText) {
        assertThat(encodeAndFormat(new Command.Write(0xab, 1, 1, request))).isEqualTo("session 0xab " + expectedText);
    }

    static Stream<Arguments> getCommands() {
        return Stream.of(
                arguments(
                        new Command.OpenSession(0xab, 1, 4000, new byte[32], IDENTITIES),
                        "session 0xab open timeout=4000 [digest:bob:x]"),
                arguments(
                        new Command.ResumeSession(0xab, 1, 4000, new byte[32], List.of()),
                        "session 0xab resume timeout=4000 []"),
                arguments(new Command.ExpireSession(0xab, 1), "session 0xab expire"),
                arguments(new Command.DeleteExpiredNode(PATH), "reap \"/a\""),
                arguments(
                        new Command.UpdateSettings(new ReplicatedSettings(
                                1, true, false, true, 5, Set.of("x509", "ö"), 64, false, ReplicatedSettings.UNLIMITED)),
                        "Rules[version=1, enforceQuota=true, skipAcl=false, ttlEnabled=true, maxNeverUsedMillis=5,"
                                + " extraSchemes=[x509, \\xc3\\xb6], maxIdentities=64, showsMembership=false]"),
                arguments(new Command.Reconfigure(new byte[1]), "Reconfigure"));
    }

    static Stream<Arguments> getWriteRequests() {
        return Stream.of(
                arguments(
                        new WriteRequest.Create(PATH, DATA, AclEntry.OPEN, NodeCreateMode.TTL, 9),
                        "create \"/a\" data=\"x\\x0a\" acl=[world:anyone:rwcda] mode=TTL ttl=9"),
                arguments(new WriteRequest.SetData(PATH, null, 2), "setData \"/a\" data=null version=2"),
                arguments(new WriteRequest.SetAcl(PATH, null, 2), "setAcl \"/a\" acl=[] version=2"),
                arguments(
                        new WriteRequest.Multi(
                                List.of(new WriteRequest.Check(PATH, 2), new WriteRequest.Delete(PATH, -1))),
                        "multi [check \"/a\" version=2; delete \"/a\" version=-1]"),
                arguments(new WriteRequest.Authenticate(IDENTITIES), "authenticate [digest:bob:x]"),
                arguments(new WriteRequest.Reject(ErrorCode.AUTH_FAILED), "reject AUTH_FAILED"),
                arguments(new WriteRequest.Reconfigure(new byte[1]), "Reconfigure"),
                arguments(new WriteRequest.CloseSession(), "CloseSession"));
    }

    private static String encodeAndFormat(Command command) {
        CommandCodec codec = new CommandCodec();
        codec.encode(command);
        byte[] entry = codec.toByteArray();
        return EntryFormatter.formatCommand(entry, 0, entry.length);
    }
}
