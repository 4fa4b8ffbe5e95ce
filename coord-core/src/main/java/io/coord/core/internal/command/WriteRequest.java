package io.coord.core.internal.command;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write request. Each subtype documents the {@link RequestResult} that it returns on success. */
public sealed interface WriteRequest extends Request {
    /** The expected version that matches every version. */
    int ANY_VERSION = -1;

    /**
     * Returns {@link RequestResult.CreateResult}.
     *
     * @param ttlMillis ignored unless {@code mode} has a TTL
     */
    record Create(
            NodePath path,
            @Nullable ByteSlice data,
            @Nullable List<AclEntry> acl,
            NodeCreateMode mode,
            long ttlMillis) implements WriteRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.EmptyResult}. */
    record Delete(NodePath path, int version) implements WriteRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.StatResult}. */
    record SetData(NodePath path, @Nullable ByteSlice data, int version) implements WriteRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.StatResult}. {@code version} is compared with the node's ACL version. */
    record SetAcl(NodePath path, @Nullable List<AclEntry> acl, int version)
            implements WriteRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.EmptyResult}. */
    record Check(NodePath path, int version) implements WriteRequest, SinglePathRequest {}

    /** Applies {@code operations} atomically. Returns {@link RequestResult.MultiResult}, also on failure. */
    record Multi(List<WriteRequest> operations) implements WriteRequest {
        public Multi {
            operations = List.copyOf(operations);
            for (WriteRequest operation : operations) {
                if (!isAllowedInMulti(operation)) {
                    throw new IllegalArgumentException(
                            "a multi must not contain " + operation.getClass().getSimpleName());
                }
            }
        }

        private static boolean isAllowedInMulti(WriteRequest operation) {
            return switch (operation) {
                case SetData _, Create _, Delete _, Check _, SetAcl _, Reject _ -> true;
                case Multi _, Authenticate _, Reconfigure _, CloseSession _ -> false;
            };
        }
    }

    /**
     * Adds {@code identities} to the connection. Returns {@link RequestResult.EmptyResult}, or fails with
     * {@code AUTH_FAILED} if the identity limits would be exceeded.
     */
    record Authenticate(List<Identity> identities) implements WriteRequest {}

    /** Requests a membership change. The server, not this module, decodes and validates it and sends the reply. */
    record Reconfigure(byte[] payload) implements WriteRequest {}

    /** Closes the session and deletes its ephemeral nodes. Returns {@link RequestResult.EmptyResult}. */
    record CloseSession() implements WriteRequest {}

    /** A placeholder for a request that is already known to fail, so that {@code error} is returned in order. */
    record Reject(ErrorCode error) implements WriteRequest {}
}
