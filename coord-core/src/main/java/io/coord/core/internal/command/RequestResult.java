package io.coord.core.internal.command;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a {@link Request}. */
public sealed interface RequestResult {
    EmptyResult EMPTY = new EmptyResult();

    /** A failure. In the results of a failed multi, {@code OK} marks an operation that was rolled back. */
    record ErrorResult(ErrorCode error) implements RequestResult {}

    record EmptyResult() implements RequestResult {}

    /** {@code path} includes the sequence suffix of a sequential node. */
    record CreateResult(NodePath path, NodeStat stat) implements RequestResult {}

    record StatResult(NodeStat stat) implements RequestResult {}

    /** {@code data} is the tree's internal array: do not modify it, and do not use it after the next apply. */
    record DataResult(byte @Nullable [] data, NodeStat stat) implements RequestResult {}

    record ChildrenResult(ChildNames names, NodeStat stat) implements RequestResult {}

    record AclResult(List<AclEntry> acl, NodeStat stat) implements RequestResult {}

    record CountResult(int count) implements RequestResult {}

    record PathsResult(List<NodePath> paths) implements RequestResult {}

    /** Each id is the user name only, without a password hash. */
    record IdentitiesResult(List<Identity> identities) implements RequestResult {}

    /** One page of a node's children, and the cursor for the next page. */
    record PageResult(ChildNames names, long cursor) implements RequestResult {
        /** The cursor value that marks the last page. */
        public static final long END_CURSOR = -1;

        public boolean isLast() {
            return cursor == END_CURSOR;
        }
    }

    /**
     * One result per operation of a multi or multiRead. For a failed multi, all are {@link ErrorResult}: {@code OK}
     * before the failed operation, that operation's error, and {@code RUNTIME_INCONSISTENCY} after it.
     */
    record MultiResult(List<RequestResult> results) implements RequestResult {}
}
