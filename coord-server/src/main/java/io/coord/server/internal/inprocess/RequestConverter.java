package io.coord.server.internal.inprocess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.server.internal.text.TextEscaper;
import io.coord.server.session.Acl;
import io.coord.server.session.Op;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Validates the application's arguments, and converts them to the state machine's request types. */
public final class RequestConverter {
    /** The wire size of a request, excluding its path, data and ACL. */
    private static final int OVERHEAD_BYTES = 16;

    private RequestConverter() {}

    /**
     * Validates and encodes {@code path}.
     *
     * @throws IllegalArgumentException if {@code path} is not a valid znode path
     */
    public static NodePath parsePath(String path) {
        NodePath nodePath = NodePath.of(path);
        // An unpaired surrogate is encoded as a question mark.
        if (!nodePath.isValid() || (path.indexOf('?') < 0 && nodePath.toString().indexOf('?') >= 0)) {
            throw new IllegalArgumentException("not a valid path: \"" + TextEscaper.escapeNonPrintable(path) + "\"");
        }
        return nodePath;
    }

    static WriteRequest toWriteRequest(Op op) {
        return switch (op) {
            case Op.SetData setData ->
                new WriteRequest.SetData(
                        parsePath(setData.path()), copyData(setData.data(), setData.path()), setData.version());
            case Op.Create create -> toCreateRequest(create);
            case Op.Delete delete -> new WriteRequest.Delete(parsePath(delete.path()), delete.version());
            case Op.Check check -> new WriteRequest.Check(parsePath(check.path()), check.version());
            case Op.Fence fence -> new WriteRequest.Check(parsePath(fence.path()), 0);
        };
    }

    static List<AclEntry> toAclEntries(List<Acl> acl) {
        if (acl.equals(Acl.OPEN)) {
            return AclEntry.OPEN;
        }
        return acl.stream()
                .map(entry -> new AclEntry(
                        entry.permissions().stream()
                                .mapToInt(RequestConverter::toPermissionBit)
                                .sum(),
                        new Identity(entry.scheme(), entry.id())))
                .toList();
    }

    static int toPermissionBit(Acl.Permission permission) {
        return switch (permission) {
            case READ -> AclEntry.READ;
            case WRITE -> AclEntry.WRITE;
            case CREATE -> AclEntry.CREATE;
            case DELETE -> AclEntry.DELETE;
            case ADMIN -> AclEntry.ADMIN;
        };
    }

    /** Returns the approximate wire size of a request, which is the size that the server's limits apply to. */
    static long estimateSizeBytes(NodePath path) {
        return (long) OVERHEAD_BYTES + path.getBytes().length;
    }

    static long estimateSizeBytes(WriteRequest operation) {
        return switch (operation) {
            case WriteRequest.SetData update ->
                estimateSizeBytes(update.path()) + requireNonNull(update.data()).length();
            case WriteRequest.Create create ->
                estimateSizeBytes(create.path())
                        + requireNonNull(create.data()).length()
                        + estimateSizeBytes(create.acl());
            case WriteRequest.Delete delete -> estimateSizeBytes(delete.path());
            case WriteRequest.Check check -> estimateSizeBytes(check.path());
            case WriteRequest.SetAcl update -> estimateSizeBytes(update.path()) + estimateSizeBytes(update.acl());
            case WriteRequest.Multi multi ->
                multi.operations().stream()
                        .mapToLong(RequestConverter::estimateSizeBytes)
                        .sum();
            case WriteRequest.Authenticate authenticate ->
                authenticate.identities().stream()
                        .mapToLong(RequestConverter::estimateSizeBytes)
                        .sum();
            case WriteRequest.CloseSession _, WriteRequest.Reconfigure _, WriteRequest.Reject _ -> OVERHEAD_BYTES;
        };
    }

    private static long estimateSizeBytes(@Nullable List<AclEntry> acl) {
        long sizeBytes = 0;
        for (AclEntry entry : requireNonNull(acl)) {
            sizeBytes += estimateSizeBytes(entry.identity());
        }
        return sizeBytes;
    }

    private static long estimateSizeBytes(Identity identity) {
        return (long) OVERHEAD_BYTES
                + identity.scheme().length()
                + identity.id().getBytes(UTF_8).length;
    }

    private static ByteSlice copyData(byte[] data, String path) {
        requireNonNull(data, () -> "the data for " + path + " is null; pass an empty array");
        return new ByteSlice(data.clone(), 0, data.length);
    }

    private static WriteRequest toCreateRequest(Op.Create create) {
        NodeCreateMode mode = NodeCreateMode.valueOf(create.mode().name());
        if (!create.ttl().isZero()) {
            mode = switch (create.mode()) {
                case PERSISTENT -> NodeCreateMode.TTL;
                case PERSISTENT_SEQUENTIAL -> NodeCreateMode.TTL_SEQUENTIAL;
                default ->
                    throw new IllegalArgumentException(
                            "a TTL requires mode PERSISTENT or PERSISTENT_SEQUENTIAL, not " + create.mode());
            };
        }
        parsePath(mode.isSequential() ? create.path() + "0" : create.path());
        return new WriteRequest.Create(
                NodePath.of(create.path()),
                copyData(create.data(), create.path()),
                toAclEntries(create.acl()),
                mode,
                TimeUnit.MILLISECONDS.convert(create.ttl()));
    }
}
