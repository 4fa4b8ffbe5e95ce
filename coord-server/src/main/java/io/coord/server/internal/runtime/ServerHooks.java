package io.coord.server.internal.runtime;

import io.coord.server.ServerInstrumentation;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.RequestObserver;
import io.coord.server.internal.peer.NameResolver;
import io.coord.server.internal.transport.NetworkFaults;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.LocalDisk;
import java.net.InetAddress;
import java.util.Optional;

/** A server's external dependencies. The defaults use the real system; the test kit overrides them to inject faults. */
public interface ServerHooks extends ServerInstrumentation {
    ServerHooks DEFAULT = new ServerHooks() {};

    default Disk getDisk() {
        return new LocalDisk();
    }

    /** Returns the wall-clock time, which timestamps writes and so determines TTL expiry. No timer depends on it. */
    default long getWallMillis() {
        return System.currentTimeMillis();
    }

    /** Returns the resolver for the members' host names. */
    default NameResolver getNameResolver() {
        return InetAddress::getAllByName;
    }

    /** Returns the partitions and delays to impose on connections between members. */
    default Optional<NetworkFaults> getNetworkFaults() {
        return Optional.empty();
    }

    /** Called in each event loop iteration, after entries are applied and before replies are flushed to clients. */
    default void beforeReplies(MemberServer member) {}

    default Optional<RequestObserver> getRequestObserver() {
        return Optional.empty();
    }

    /** Called before a public builder validates its settings. */
    default void beforeStart(ServerConfigBuilder configBuilder) {}

    /** Called when a server has started. */
    default void afterStart(ServerRuntime runtime) {}
}
