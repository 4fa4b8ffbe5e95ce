package io.coord.core.internal.command;

import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodePrefetcher;

/** A client request: a write, which is replicated through the log, or a read, which one member executes locally. */
public sealed interface Request permits WriteRequest, ReadRequest {
    /** A request that targets a single path. */
    interface SinglePathRequest {
        NodePath path();
    }

    /** Adds the paths that {@code request} will look up to the batch of {@code prefetcher}. */
    static void addPaths(Request request, NodePrefetcher prefetcher) {
        if (request instanceof WriteRequest.Multi multi) {
            for (WriteRequest operation : multi.operations()) {
                addPaths(operation, prefetcher);
            }
        } else if (request instanceof SinglePathRequest singlePathRequest) {
            prefetcher.add(singlePathRequest.path());
        }
    }
}
