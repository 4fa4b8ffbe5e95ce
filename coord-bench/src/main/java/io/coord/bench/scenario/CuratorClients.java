package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchMember;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.RetryNTimes;

/** Connected Curator clients, each wrapping a stock ZooKeeper client pinned to one member. They never retry. */
final class CuratorClients implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final List<CuratorFramework> clients = new ArrayList<>();
    private final AtomicInteger disconnectCount = new AtomicInteger();
    private final AtomicInteger expiryCount = new AtomicInteger();

    private CuratorClients() {}

    static CuratorClients connect(ScenarioContext context, int clientCount, Duration sessionTimeout)
            throws IOException, InterruptedException {
        List<BenchMember> members = context.getOrStartEnsemble().getRunningMembers();
        CuratorClients curatorClients = new CuratorClients();
        for (int i = 0; i < clientCount; i++) {
            CuratorFramework client = curatorClients.startClient(members.get(i % members.size()), sessionTimeout);
            if (!client.blockUntilConnected((int) TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                curatorClients.close();
                throw new IOException("stock client " + i + " did not connect within " + TIMEOUT.toSeconds() + " s");
            }
        }
        return curatorClients;
    }

    List<CuratorFramework> getClients() {
        return clients;
    }

    int getDisconnectCount() {
        return disconnectCount.get();
    }

    int getExpiryCount() {
        return expiryCount.get();
    }

    @Override
    public void close() {
        clients.parallelStream().forEach(CuratorFramework::close);
    }

    private CuratorFramework startClient(BenchMember member, Duration sessionTimeout) {
        CuratorFramework client = CuratorFrameworkFactory.builder()
                .connectString(member.getClientAddress().getAddress().getHostAddress() + ":"
                        + member.getClientAddress().getPort())
                .ensembleTracker(false)
                .sessionTimeoutMs((int) sessionTimeout.toMillis())
                .connectionTimeoutMs((int) sessionTimeout.toMillis())
                .retryPolicy(new RetryNTimes(0, 0))
                .build();
        client.getConnectionStateListenable().addListener((_, state) -> {
            if (state == ConnectionState.SUSPENDED) {
                disconnectCount.incrementAndGet();
            } else if (state == ConnectionState.LOST) {
                expiryCount.incrementAndGet();
            }
        });
        clients.add(client);
        client.start();
        return client;
    }
}
