package io.coord.core.internal.command;

import io.coord.core.internal.tree.NodePath;
import java.util.List;

/**
 * A read request, which one member executes against its local state. Each subtype documents the {@link RequestResult}
 * that it returns on success. A request fails with {@code QUOTA_EXCEEDED} if its watch would exceed the member's watch
 * limits, and with {@code MARSHALLING_ERROR} if its reply would be too large.
 */
public sealed interface ReadRequest extends Request {
    /** Returns {@link RequestResult.StatResult}. The watch is registered even if the node does not exist. */
    record Exists(NodePath path, boolean watch) implements ReadRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.DataResult}. */
    record GetData(NodePath path, boolean watch) implements ReadRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.ChildrenResult}. */
    record GetChildren(NodePath path, boolean watch) implements ReadRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.AclResult}. */
    record GetAcl(NodePath path) implements ReadRequest, SinglePathRequest {}

    /** Returns {@link RequestResult.CountResult}. */
    record CountDescendants(NodePath path) implements ReadRequest {}

    /**
     * Returns a {@link RequestResult.PathsResult} of the session's ephemeral nodes whose path starts with
     * {@code prefix}. A blank prefix matches all.
     */
    record GetEphemerals(NodePath prefix) implements ReadRequest {}

    /** Returns {@link RequestResult.IdentitiesResult}. */
    record WhoAmI() implements ReadRequest {}

    /** Returns {@link RequestResult.MultiResult}. Each request fails independently, and watch flags are ignored. */
    record MultiRead(List<ReadRequest> requests) implements ReadRequest {
        public MultiRead {
            requests = List.copyOf(requests);
            for (ReadRequest request : requests) {
                if (!(request instanceof GetData || request instanceof GetChildren)) {
                    throw new IllegalArgumentException(
                            "a multiRead must not contain " + request.getClass().getSimpleName());
                }
            }
        }
    }

    /**
     * Restores the watches of a reconnected client, and sends the events that it missed after {@code relativeZxid}.
     * Returns {@link RequestResult.EmptyResult}.
     */
    record SetWatches(
            long relativeZxid,
            List<NodePath> dataWatches,
            List<NodePath> existWatches,
            List<NodePath> childWatches,
            List<NodePath> persistentWatches,
            List<NodePath> recursiveWatches)
            implements ReadRequest {}

    /** Registers a persistent watch. Returns {@link RequestResult.EmptyResult}. */
    record AddWatch(NodePath path, boolean recursive) implements ReadRequest {}

    /** Returns {@link RequestResult.EmptyResult} if the connection has a matching watch. */
    record CheckWatches(NodePath path, WatchType type) implements ReadRequest {}

    /** Removes the matching watches. Returns {@link RequestResult.EmptyResult} if the connection had any. */
    record RemoveWatches(NodePath path, WatchType type) implements ReadRequest {}

    /**
     * Returns {@link RequestResult.PageResult}. A child that exists throughout the pagination appears on exactly one
     * page.
     *
     * @param cursor {@link #START_CURSOR}, or the cursor of the previous page from a state machine with the same hash
     *     seed
     * @param limit at least 1; a page exceeds it only by names with the same hash as its last name
     */
    record ChildrenPage(NodePath path, long cursor, int limit) implements ReadRequest {
        public static final long START_CURSOR = 0;
    }
}
