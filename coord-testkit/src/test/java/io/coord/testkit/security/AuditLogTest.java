package io.coord.testkit.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordServer;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AuditLogTest {
    @RegisterExtension
    final LogCaptureExtension logs = new LogCaptureExtension();

    @TempDir
    Path directory;

    @Test
    void logsEachWriteOnceWithUserInZooKeeperFormat() throws Exception {
        try (CoordEnsemble ensemble =
                        CoordEnsemble.builder().set("audit.enable", "true").start();
                StockClient client =
                        StockClient.connect(ensemble.followers().get(0).connectString())) {
            client.addAuthInfo("digest", "alice:hunter2".getBytes(UTF_8));
            client.create("/a", "hunter2");
            client.create("/a/n-", "", CreateMode.PERSISTENT_SEQUENTIAL);
            client.setText("/a", "hunter2");
            client.getText("/a");
            client.setACL(
                    "/a",
                    new ArrayList<>(List.of(
                            new ACL(Perms.READ | Perms.CREATE, new Id("digest", "bob:hunter2")),
                            new ACL(Perms.ALL, new Id("auth", "alice:hunter2")))),
                    -1);
            assertThatThrownBy(() -> client.delete("/a", -1)).isInstanceOf(KeeperException.NotEmptyException.class);
            assertThatThrownBy(() -> client.multi(List.of(Op.delete("/missing", -1))))
                    .isInstanceOf(KeeperException.class);
            client.multi(List.of(Op.check("/a", -1), Op.delete("/a/n-0000000000", -1), Op.delete("/a", -1)));
            ensemble.awaitConvergence();

            String clientFields =
                    "session=0x" + Long.toHexString(client.getSessionId()) + "\tuser=127.0.0.1,alice\tip=127.0.0.1\t";
            assertThat(logs.getAuditLines().stream()
                            .filter(line -> line.startsWith("session="))
                            .map(line -> line.replace(clientFields, "")))
                    .containsExactly(
                            "operation=create\tznode=/a\tznode_type=persistent\tresult=success",
                            "operation=create\tznode=/a/n-0000000000\tznode_type=persistent_sequential\tresult=success",
                            "operation=setData\tznode=/a\tresult=success",
                            "operation=setAcl\tznode=/a\tacl=digest:bob:x:cr,auth::cdrwa\tresult=success",
                            "operation=delete\tznode=/a\tresult=failure",
                            "operation=multiOperation\tresult=failure",
                            "operation=delete\tznode=/a/n-0000000000\tresult=success",
                            "operation=delete\tznode=/a\tresult=success");
        }
        assertThat(logs.getAuditLines())
                .contains(
                        "user=server.1\toperation=serverStart\tresult=success",
                        "user=server.1\toperation=serverStop\tresult=invoked");
    }

    @Test
    void onlyLeaderLogsSessionExpiryAndContainerDeletion() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("audit.enable", "true")
                        .set("znode.container.checkIntervalMs", "50")
                        .start();
                WireClient client =
                        WireClient.connect(ensemble.followers().get(0).connectString())) {
            client.call(WireRequest.create("/locks", CreateMode.CONTAINER)).requireOk();
            client.call(WireRequest.create("/locks/a", CreateMode.EPHEMERAL)).requireOk();
            String leaderUserField = "user=server." + ensemble.leader().id();

            ensemble.expireSession(client.getSessionId());
            logs.awaitLine("operation=delete");
            ensemble.awaitConvergence();

            assertThat(logs.getAuditLines())
                    .filteredOn(line -> line.contains("user=server.") && line.contains("znode="))
                    .containsExactly(
                            "session=0x" + Long.toHexString(client.getSessionId()) + "\t" + leaderUserField
                                    + "\toperation=ephemeralZNodeDeletionOnSessionCloseOrExpire\tznode=/locks/a\tresult=success",
                            leaderUserField + "\toperation=delete\tznode=/locks\tresult=success");
        }
    }

    @Test
    void logsPendingWriteWhenClientDisconnects() {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().members(1).set("audit.enable", "true").start()) {
            try (WireClient client = WireClient.connect(ensemble.connectString())) {
                ensemble.leader().stallDisk();
                client.send(WireRequest.create("/unseen", CreateMode.PERSISTENT));
            }
            logs.awaitLine("operation=create\tznode=/unseen\tznode_type=persistent\tresult=invoked");
            ensemble.leader().repairDisk();
        }
    }

    @Test
    void escapesFieldAndLineSeparatorsInClientInput() {
        try (CoordServer server =
                        SecurityTestSupport.startAndAwaitReady(SecurityTestSupport.newStandaloneBuilder(directory)
                                .clientAddress("0")
                                .auditLog(true));
                WireClient client = WireClient.connect(server.connectString())) {
            client.call(WireRequest.auth("digest", "a\nuser=root:pw")).requireOk();
            client.call(WireRequest.delete("/a\tresult=success\r\n", -1));

            assertThat(logs.getAuditLines())
                    .filteredOn(line -> line.contains("operation=delete"))
                    .singleElement()
                    .satisfies(
                            line -> assertThat(line.split("\t", -1)).hasSize(6).endsWith("result=failure"))
                    .matches(line -> line.lines().count() == 1);
        }
    }

    @Test
    void isDisabledByDefault() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        SecurityTestSupport.newStandaloneBuilder(directory).clientAddress("0"));
                StockClient client = StockClient.connect(server.connectString())) {
            client.create("/a", "", CreateMode.EPHEMERAL);
        }
        assertThat(logs.getAuditLines()).isEmpty();
    }
}
