package io.coord.tenants.hbase;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.TenantScenario;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

class HBaseTest {
    private static final byte[] FAMILY = toBytes("family");
    private static final byte[] COLUMN = toBytes("column");
    private static final List<String> ROWS = List.of("alpha", "hotel", "oscar", "zulu");
    private static final byte[][] ONE_REGION_PER_ROW = {toBytes("g"), toBytes("n"), toBytes("t")};

    private record Roles(ServerName master, Set<ServerName> backupMasters, Set<ServerName> regionServers) {}

    @TenantScenario
    void keepsRowsReadableAfterRegionServerAndMasterFailure(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        HBaseCluster hbase = HBaseCluster.start(testbed, ensemble);
        Connection connection = hbase.connect();
        Admin admin = connection.getAdmin();
        Table table = createPopulatedTable(connection, "first");
        Roles initialRoles = getRoles(admin);

        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, HBaseCluster.ROOT, () -> getRoles(admin));

        ServerName regionServer = connection
                .getRegionLocator(table.getName())
                .getRegionLocation(toBytes(ROWS.getFirst()))
                .getServerName();
        hbase.getDaemon(regionServer).kill();
        testbed.awaitCondition("the master removes the region server from its live servers")
                .until(() -> !getRoles(admin).regionServers().contains(regionServer));
        assertReadable(table);

        hbase.getDaemon(initialRoles.master()).kill();
        testbed.awaitCondition("the backup master becomes active")
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() ->
                        initialRoles.backupMasters().contains(getRoles(admin).master()));
        assertReadable(hbase.connect().getTable(table.getName()));
        assertReadable(createPopulatedTable(connection, "second"));
    }

    private static Table createPopulatedTable(Connection connection, String name) throws IOException {
        TableName tableName = TableName.valueOf(name);
        try (Admin admin = connection.getAdmin()) {
            admin.createTable(
                    TableDescriptorBuilder.newBuilder(tableName)
                            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                            .build(),
                    ONE_REGION_PER_ROW);
        }
        Table table = connection.getTable(tableName);
        for (String row : ROWS) {
            table.put(new Put(toBytes(row)).addColumn(FAMILY, COLUMN, toBytes(row)));
        }
        return table;
    }

    private static void assertReadable(Table table) throws IOException {
        try (ResultScanner scanner = table.getScanner(FAMILY)) {
            assertThat(scanner.next(ROWS.size() + 1))
                    .extracting(row -> Bytes.toString(row.getValue(FAMILY, COLUMN)))
                    .containsExactlyElementsOf(ROWS);
        }
    }

    private static Roles getRoles(Admin admin) throws IOException {
        ClusterMetrics cluster = admin.getClusterMetrics();
        return new Roles(
                cluster.getMasterName(),
                Set.copyOf(cluster.getBackupMasterNames()),
                Set.copyOf(cluster.getLiveServerMetrics().keySet()));
    }
}
