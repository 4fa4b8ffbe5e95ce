package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ALICE_ONLY_ACL;
import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.data;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setData;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.DecodeException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Enumerates the sealed interfaces, so a new command or write request fails here until it has a sample. */
class CommandCodecTest {
    private static final byte[] PAYLOAD = {1, 2, 3};

    private static final List<Command> COMMAND_SAMPLES = List.of(
            new Command.OpenSession(1, 2, 3_000, PAYLOAD, List.of(ALICE)),
            new Command.ResumeSession(4, 5, 6_000, PAYLOAD, List.of(ALICE)),
            new Command.Write(7, 8, 9, create("/a")),
            new Command.ExpireSession(10, 11),
            new Command.DeleteExpiredNode(path("/a")),
            ENABLE_ALL_FEATURES,
            new Command.Reconfigure(PAYLOAD));

    private static final List<WriteRequest> WRITE_REQUEST_SAMPLES = List.of(
            new WriteRequest.Create(path("/a"), data("x"), ALICE_ONLY_ACL, NodeCreateMode.TTL_SEQUENTIAL, 500),
            new WriteRequest.Delete(path("/a"), 1),
            new WriteRequest.SetData(path("/a"), data("y"), 2),
            new WriteRequest.SetAcl(path("/a"), ALICE_ONLY_ACL, 3),
            new WriteRequest.Check(path("/a"), 4),
            new WriteRequest.Multi(List.of(create("/a"), setData("/a", null))),
            new WriteRequest.Authenticate(List.of(ALICE)),
            new WriteRequest.Reconfigure(PAYLOAD),
            new WriteRequest.CloseSession(),
            new WriteRequest.Reject(ErrorCode.BAD_ARGUMENTS));

    static Stream<Class<?>> listCommandTypes() {
        return listConcreteTypes(Command.class);
    }

    static Stream<Class<?>> listWriteRequestTypes() {
        return listConcreteTypes(WriteRequest.class);
    }

    @ParameterizedTest
    @MethodSource("listCommandTypes")
    void commandRoundTrips(Class<?> type) throws DecodeException {
        assertRoundTrips(findSample(COMMAND_SAMPLES, type));
    }

    @ParameterizedTest
    @MethodSource("listWriteRequestTypes")
    void writeRequestRoundTrips(Class<?> type) throws DecodeException {
        assertRoundTrips(new Command.Write(1, 2, 3, findSample(WRITE_REQUEST_SAMPLES, type)));
    }

    private static void assertRoundTrips(Command command) throws DecodeException {
        CommandCodec codec = new CommandCodec();
        codec.encode(command);

        // Record equality compares arrays by identity. Recursive comparison would compare the offsets of slices.
        assertThat(CommandCodec.decode(codec.array(), 0, codec.length()))
                .usingRecursiveComparison()
                .withStrictTypeChecking()
                .withEqualsForFieldsMatchingRegexes(Objects::equals, ".*identities", ".*acl")
                .withEqualsForType(Objects::equals, ByteSlice.class)
                .isEqualTo(command);
    }

    private static Stream<Class<?>> listConcreteTypes(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(CommandCodecTest::listConcreteTypes)
                : Stream.of(type);
    }

    private static <T> T findSample(List<T> samples, Class<?> type) {
        return samples.stream()
                .filter(type::isInstance)
                .findFirst()
                .orElseThrow(() -> new AssertionError("no sample of " + type.getName()));
    }
}
