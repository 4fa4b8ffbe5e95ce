package io.coord.server.internal.inprocess;

import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.WriteRequest;
import io.coord.server.session.WatchEvent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operation that a {@link PendingRequest} submits to the member. */
sealed interface SessionRequest {
    /** A read, with the watcher to register if the read sets a watch. */
    record Read(ReadRequest request, @Nullable Consumer<WatchEvent> watcher) implements SessionRequest {}

    record Write(WriteRequest request) implements SessionRequest {}

    record Sync() implements SessionRequest {}

    /**
     * A read of a page of children other than the first.
     *
     * @param connectionId the connection that returned the cursor. The cursor is invalid on any other connection, whose
     *     tree may order the children differently.
     */
    record NextPage(ReadRequest request, long connectionId) implements SessionRequest {}

    record Unwatch(Consumer<WatchEvent> watcher) implements SessionRequest {}
}
