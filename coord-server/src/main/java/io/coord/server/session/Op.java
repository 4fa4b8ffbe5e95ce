package io.coord.server.session;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One operation of a {@link CoordSession#multi} transaction. Its data is copied when the request is submitted. */
public sealed interface Op {
    /** Returns the path of the node that the operation applies to. */
    String path();

    /**
     * Creates a node.
     *
     * @param path the node's path; for a sequential {@code mode}, the prefix before the sequence number
     * @param data the node's data
     * @param mode the node's lifetime, and whether it is sequential
     * @param acl the node's access control list
     * @param ttl the time after which a persistent node is deleted if it has no children and has not been modified;
     *     zero for no expiry, which all other modes require
     */
    record Create(String path, byte[] data, CreateMode mode, List<Acl> acl, Duration ttl) implements Op {
        /** Describes a node with the ACL {@link Acl#OPEN} and no time to live. */
        public Create(String path, byte[] data, CreateMode mode) {
            this(path, data, mode, Acl.OPEN, Duration.ZERO);
        }

        /** Returns a copy with the ACL {@code newAcl}. */
        public Create withAcl(List<Acl> newAcl) {
            return new Create(path, data, mode, newAcl, ttl);
        }

        /**
         * Returns a copy with the time to live {@code newTtl}, which requires {@code extendedTypesEnabled} on the
         * server.
         */
        public Create withTtl(Duration newTtl) {
            return new Create(path, data, mode, acl, newTtl);
        }
    }

    /**
     * Replaces a node's data.
     *
     * @param path the node's path
     * @param data the new data
     * @param version the expected {@link Stat#version}, or {@link CoordSession#ANY_VERSION}
     */
    record SetData(String path, byte[] data, int version) implements Op {}

    /**
     * Deletes a node that has no children.
     *
     * @param path the node's path
     * @param version the expected {@link Stat#version}, or {@link CoordSession#ANY_VERSION}
     */
    record Delete(String path, int version) implements Op {}

    /**
     * Fails the transaction unless a node exists and has the expected version.
     *
     * @param path the node's path
     * @param version the expected {@link Stat#version}, or {@link CoordSession#ANY_VERSION}
     */
    record Check(String path, int version) implements Op {}

    /**
     * Fails the transaction with {@link SessionException.Code#HOLD_LOST} once a hold has ended. Obtain it from
     * {@link io.coord.server.recipe.Hold#fence}.
     *
     * @param path the absolute path of the hold's node, which the ensemble checks atomically with the other operations
     * @param held whether the hold is valid in this process, which is checked when the transaction is submitted
     */
    record Fence(String path, BooleanSupplier held) implements Op {}
}
