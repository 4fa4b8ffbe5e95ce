package io.coord.tenants.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.coord.tenants.support.ServerImplementation;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.TenantScenario;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.util.List;

/** ClickHouse's client never resumes a session: after a connection loss, the replica registers again. */
class ClickHouseTest {
    private static final String ROOT = "/clickhouse/numbers";
    private static final String ROWS_QUERY = "SELECT arraySort(groupArray(n)) FROM numbers";
    private static final String PARTS_QUERY = "SELECT count() FROM system.parts WHERE table = 'numbers' AND active";
    private static final String HEALTH_QUERY = "SELECT is_readonly, active_replicas FROM system.replicas";
    private static final String WRITABLE_WITH_BOTH_REPLICAS = "0\t2";

    @TenantScenario
    void replicatesDeduplicatesAndMerges(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        ClickHouseReplica firstReplica = startWithTable(testbed, "one", ensemble.getConnectString());
        ClickHouseReplica secondReplica = startWithTable(testbed, "two", ensemble.getConnectString());
        List<ClickHouseReplica> replicas = List.of(firstReplica, secondReplica);

        firstReplica.executeQuery("INSERT INTO numbers VALUES (1), (2)");
        secondReplica.executeQuery("INSERT INTO numbers VALUES (3)");
        replicas.forEach(replica -> replica.awaitQueryResult(ROWS_QUERY, "[1,2,3]"));

        ensemble.killAndRestartLeader();
        testbed.awaitCondition("both replicas stay writable for longer than the session timeout")
                .ignoreExceptionsInstanceOf(IOException.class)
                .during(TenantEnsemble.EXPIRY_OBSERVATION_PERIOD)
                .untilAsserted(() -> assertThat(List.of(
                                firstReplica.executeQuery(HEALTH_QUERY), secondReplica.executeQuery(HEALTH_QUERY)))
                        .containsOnly(WRITABLE_WITH_BOTH_REPLICAS));

        // The other replica inserted this block before the leader change, so it is deduplicated.
        secondReplica.executeQuery("INSERT INTO numbers VALUES (1), (2)");
        secondReplica.executeQuery("INSERT INTO numbers VALUES (4)");
        replicas.forEach(replica -> replica.awaitQueryResult(ROWS_QUERY, "[1,2,3,4]"));

        secondReplica.kill();
        firstReplica.awaitQueryResult(HEALTH_QUERY, "0\t1");
        firstReplica.executeQuery("INSERT INTO numbers VALUES (5)");
        secondReplica.start();
        secondReplica.awaitQueryResult(ROWS_QUERY, "[1,2,3,4,5]");

        firstReplica.awaitQueryResult("SELECT is_leader FROM system.replicas", "1");
        firstReplica.executeQuery("OPTIMIZE TABLE numbers PARTITION tuple() FINAL");
        for (ClickHouseReplica replica : replicas) {
            replica.awaitQueryResult(PARTS_QUERY, "1");
            assertThat(replica.executeQuery(ROWS_QUERY)).isEqualTo("[1,2,3,4,5]");
        }
    }

    @TenantScenario
    void keepsSessionsOnFollowersDuringLeaderFailover(Testbed testbed) throws Exception {
        assumeTrue(
                ServerImplementation.fromSystemProperty() == ServerImplementation.COORD,
                "ZooKeeper disconnects every client when its leader changes");
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        ClickHouseReplica firstReplica = startWithTable(testbed, "one", ensemble.getFollowersConnectString());
        ClickHouseReplica secondReplica = startWithTable(testbed, "two", ensemble.getFollowersConnectString());
        firstReplica.awaitQueryResult("SELECT is_leader FROM system.replicas", "1");
        String roleQuery = "SELECT is_leader, is_readonly, is_session_expired FROM system.replicas";

        ensemble.assertRolesUnchangedAfter(
                ensemble::killAndRestartLeader,
                ROOT,
                () -> List.of(firstReplica.executeQuery(roleQuery), secondReplica.executeQuery(roleQuery)));

        firstReplica.executeQuery("INSERT INTO numbers VALUES (1)");
        secondReplica.awaitQueryResult(ROWS_QUERY, "[1]");
    }

    private static ClickHouseReplica startWithTable(Testbed testbed, String name, String connectString)
            throws Exception {
        ClickHouseReplica replica = new ClickHouseReplica(testbed, name, connectString);
        replica.start();
        replica.executeQuery(
                "CREATE TABLE numbers (n UInt32) ENGINE = ReplicatedMergeTree('%s', '{replica}') ORDER BY n"
                        .formatted(ROOT));
        replica.awaitQueryResult("SELECT is_readonly FROM system.replicas", "0");
        return replica;
    }
}
