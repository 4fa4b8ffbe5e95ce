package io.coord.server.internal.inprocess;

import io.coord.core.internal.acl.Identity;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.ListenerRegistry;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.session.CoordSession;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Opens real in-process sessions that start no thread and never block, for the simulation. */
public final class ThreadlessSessions {
    private ThreadlessSessions() {}

    /** Returns a session that is still connecting. It supports no state listener. */
    public static CoordSession openSession(
            ServerConfig config,
            EventLoopHandle eventLoop,
            Executor callbackExecutor,
            int timeoutMillis,
            Identity identity) {
        // The timer only serves listeners: CoordSession.state() checks the deadline itself.
        var stoppedTimer = new ScheduledThreadPoolExecutor(0, new ThreadPoolExecutor.DiscardPolicy());
        stoppedTimer.shutdown();
        var unusedExecutors = new CallbackExecutorFactory("unused");
        var stateTracker = new SessionStateTracker(
                eventLoop::getMonotonicMillis, stoppedTimer, new ListenerRegistry<>(unusedExecutors));
        var connectionManager = new SessionConnectionManager(
                config,
                eventLoop,
                stateTracker,
                new SessionResumeState(timeoutMillis, identity),
                () -> new SerialExecutor(new ScheduledThreadPoolExecutor(0) {
                    @Override
                    public void execute(Runnable task) {
                        callbackExecutor.execute(task);
                    }
                }));
        eventLoop.execute(connectionManager::onTick);
        return new InProcessSession(
                connectionManager,
                unusedExecutors,
                new Authenticator(config),
                config.get(Settings.JUTE_MAXBUFFER),
                false);
    }
}
