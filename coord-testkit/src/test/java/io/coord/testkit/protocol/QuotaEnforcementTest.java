package io.coord.testkit.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.CoordEnsemble;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.QuotaExceededException;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.cli.CliCommand;
import org.apache.zookeeper.cli.DelQuotaCommand;
import org.apache.zookeeper.cli.SetQuotaCommand;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class QuotaEnforcementTest {
    @AutoClose
    private static final CoordEnsemble ENSEMBLE =
            CoordEnsemble.builder().members(3).set("enforceQuota", "true").start();

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    private final CuratorFramework client = clients.startCurator(ENSEMBLE.connectString());

    @Test
    void usageIncludesExistingNodesAndTracksWrites() throws Exception {
        client.create().forPath("/counted", new byte[3]);
        client.create().forPath("/counted/a", new byte[4]);

        runZkCliCommand(client, new SetQuotaCommand(), "setquota -n 1 /counted");
        assertThat(readQuotaUsage("/counted")).isEqualTo("count=2,bytes=7");

        client.create().forPath("/counted/b", new byte[10]);
        client.setData().forPath("/counted", null);
        client.delete().forPath("/counted/a");
        assertThat(readQuotaUsage("/counted")).isEqualTo("count=2,bytes=10");
    }

    @Test
    void enforcesHardCountLimitUntilQuotaIsDeleted() throws Exception {
        client.create().forPath("/few");
        runZkCliCommand(client, new SetQuotaCommand(), "setquota -N 2 /few");
        client.create().forPath("/few/a");

        assertThatThrownBy(() -> client.create().forPath("/few/b")).isInstanceOf(QuotaExceededException.class);

        runZkCliCommand(client, new DelQuotaCommand(), "delquota /few");
        assertThat(client.create().forPath("/few/b")).isEqualTo("/few/b");
    }

    @Test
    void enforcesHardByteLimitExactly() throws Exception {
        client.create().forPath("/small", null);
        runZkCliCommand(client, new SetQuotaCommand(), "setquota -B 10 /small");

        client.setData().forPath("/small", new byte[10]);

        assertThatThrownBy(() -> client.setData().forPath("/small", new byte[11]))
                .isInstanceOf(QuotaExceededException.class);
        assertThatThrownBy(() -> client.create().forPath("/small/a", new byte[1]))
                .isInstanceOf(QuotaExceededException.class);
    }

    @Test
    void ignoresHardLimitsWithoutEnforceQuota() throws Exception {
        try (var defaultEnsemble = CoordEnsemble.start(1);
                var defaultClients = new TestClientFactory(defaultEnsemble)) {
            CuratorFramework defaultClient = defaultClients.startCurator(defaultEnsemble.connectString());
            defaultClient.create().forPath("/few");
            runZkCliCommand(defaultClient, new SetQuotaCommand(), "setquota -N 1 /few");

            assertThat(defaultClient.create().forPath("/few/a")).isEqualTo("/few/a");
        }
    }

    private String readQuotaUsage(String path) throws Exception {
        return new String(client.getData().forPath(Quotas.statPath(path)), UTF_8);
    }

    private static void runZkCliCommand(CuratorFramework curator, CliCommand command, String commandLine)
            throws Exception {
        command.setZk(curator.getZookeeperClient().getZooKeeper());
        command.parse(commandLine.split(" ")).exec();
    }
}
