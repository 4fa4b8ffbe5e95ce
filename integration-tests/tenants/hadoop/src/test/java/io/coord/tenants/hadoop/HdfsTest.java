package io.coord.tenants.hadoop;

import static io.coord.tenants.hadoop.HaPair.getOtherIndex;
import static io.coord.tenants.hadoop.HdfsCluster.ELECTION_PATH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.atIndex;

import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.TenantScenario;
import io.coord.tenants.support.Testbed;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZooKeeper;

class HdfsTest {
    private static final String LOCK_PATH = ELECTION_PATH + "/ActiveStandbyElectorLock";

    @TenantScenario
    void failsOverAfterNameNodeKillAndZkfcSuspension(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        HdfsCluster hdfs = HdfsCluster.start(testbed, ensemble);
        HaPair nameNodes = hdfs.createHaPair();
        nameNodes.startSplitBrainCheck();
        int initialActive = nameNodes.awaitActiveAndStandby();
        int initialStandby = getOtherIndex(initialActive);
        FileSystem fileSystem = hdfs.connect();
        fileSystem.mkdirs(new Path("/before-faults"));

        ZooKeeper client = ensemble.getZnodeReader().getClient();
        assertThatExceptionOfType(NoAuthException.class).isThrownBy(() -> client.getData(LOCK_PATH, false, null));
        assertThatExceptionOfType(NoAuthException.class).isThrownBy(() -> client.delete(LOCK_PATH, -1));
        client.addAuthInfo("digest", HdfsCluster.CREDENTIALS.getBytes(UTF_8));
        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, ELECTION_PATH, nameNodes::getStates);

        // The NameNode's ZKFC releases the lock by closing its session.
        hdfs.getNameNode(initialActive).kill();
        nameNodes.awaitActive(initialStandby);
        fileSystem.mkdirs(new Path("/after-kill"));
        hdfs.getNameNode(initialActive).start();
        assertThat(nameNodes.awaitActiveAndStandby()).isEqualTo(initialStandby);

        // The lock is released only on session expiry, and the NameNode is active until the other ZKFC demotes it.
        hdfs.getZkfc(initialStandby).suspend();
        nameNodes.awaitActive(initialActive);
        fileSystem.mkdirs(new Path("/after-suspension"));
        hdfs.getZkfc(initialStandby).resume();
        ensemble.assertHoldsPastSessionTimeout(
                "the resumed ZKFC leaves its NameNode on standby",
                () -> assertThat(nameNodes.getStates())
                        .contains(ACTIVE, atIndex(initialActive))
                        .contains(STANDBY, atIndex(initialStandby)));

        assertThat(fileSystem.listStatus(new Path("/")))
                .extracting(status -> status.getPath().getName())
                .containsExactlyInAnyOrder("before-faults", "after-kill", "after-suspension");
    }
}
