package io.coord.testkit.protocol;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.wire.WireClient;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;

/** Creates the clients of one test and closes them all afterwards. */
final class TestClientFactory implements AutoCloseable {
    private final CoordEnsemble ensemble;
    private final List<Runnable> closeActions = new ArrayList<>();

    TestClientFactory(CoordEnsemble ensemble) {
        this.ensemble = ensemble;
    }

    /** Opens a new session on a follower. */
    WireClient connect() {
        return connect(ensemble.followers().get(0));
    }

    WireClient connect(EnsembleMember member) {
        return registerForClose(WireClient.connect(member.connectString()));
    }

    /** Opens a socket to a follower without sending a handshake. */
    WireClient openSocket() {
        return registerForClose(WireClient.open(ensemble.followers().get(0).connectString()));
    }

    /** Resumes the session of {@code client} on a new connection to the leader. */
    WireClient resumeOnLeader(WireClient client) {
        return registerForClose(client.resumeSession(ensemble.leader().connectString()));
    }

    WireClient registerForClose(WireClient client) {
        closeActions.add(client::close);
        return client;
    }

    CuratorFramework startCurator(String connectString) {
        CuratorFramework curator = CuratorFrameworkFactory.newClient(connectString, new RetryOneTime(10));
        closeActions.add(curator::close);
        curator.start();
        return curator;
    }

    @Override
    public void close() {
        closeActions.forEach(Runnable::run);
    }
}
