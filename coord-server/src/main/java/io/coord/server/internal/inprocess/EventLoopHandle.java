package io.coord.server.internal.inprocess;

import io.coord.server.internal.member.MemberServer;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Runs tasks on a server's event loop. Once the server has stopped, tasks are discarded. */
public interface EventLoopHandle extends Executor {
    /** Runs {@code task} on the event loop after {@code delayMillis}. Must be called on the event loop. */
    Future<?> schedule(Runnable task, long delayMillis);

    /** Runs {@code action} with the member, unless it is out of service. Must be called on the event loop. */
    void runWithMember(Consumer<MemberServer> action);

    /** Returns the time on the clock that measures session leases. May be called on any thread. */
    long getMonotonicMillis();
}
