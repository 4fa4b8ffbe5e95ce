package io.coord.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.ZooKeeperMain;
import org.apache.zookeeper.cli.CommandFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ZkCliTest {
    @AutoClose
    private final CoordEnsemble ensemble = CoordEnsemble.builder()
            .members(3)
            .set("extendedTypesEnabled", "true")
            .set("enforceQuota", "true")
            .start();

    @AutoClose
    private final ClientProcess zkCli = ClientProcess.startJava(
            "3.9.6",
            ZooKeeperMain.class,
            "-server",
            ensemble.followers().getFirst().connectString());

    private final Set<String> executedCommands = new HashSet<>();

    ZkCliTest() throws Exception {}

    @Test
    void supportsEveryZkCliCommand() throws Exception {
        zkCli.expectOutput("SyncConnected");
        runNodeCommands();
        runWatchCommands();
        runAclCommands();
        runQuotaCommands();
        runShellCommands();

        assertThat(executedCommands)
                .containsAll(Stream.of(CommandFactory.Command.values())
                        .map(command -> CommandFactory.getInstance(command).getCmdStr())
                        .toList());
    }

    private void runNodeCommands() throws Exception {
        runCommand("create /a one", "Created /a");
        runCommand("create -s -e /a/e", "Created /a/e0000000000");
        runCommand("create -c /a/container", "Created /a/container");
        runCommand("create -t 600000 /a/ttl", "Created /a/ttl");
        runCommand("create /a", "Node already exists: /a");
        runCommand("set -s -v 0 /a two", "dataVersion = 1");
        runCommand("set -v 0 /a three", "version No is not valid : /a");
        runCommand("get -s /a", "two", "dataLength = 3");
        runCommand("stat /a", "cversion = 3", "numChildren = 3");
        runCommand("ls /a", "[container, e0000000000, ttl]");
        runCommand("ls -R /a", "/a/container", "/a/e0000000000", "/a/ttl");
        runCommand("getEphemerals /a", "[/a/e0000000000]");
        runCommand("delete /a", "Node not empty: /a");
        runCommand("delete /a/ttl");
        runCommand("getAllChildrenNumber /a", "2");
        runCommand("sync /a", "Sync is OK");
        runCommand("deleteall /a");
        runCommand("ls /", "[zookeeper]");
    }

    private void runWatchCommands() throws Exception {
        runCommand("create /w", "Created /w");
        runCommand("get -w /w", "null");
        runCommand("set /w one", "type:NodeDataChanged path:/w");
        runCommand("ls -w /w", "[]");
        runCommand("create /w/a", "type:NodeChildrenChanged path:/w");
        runCommand("addWatch -m PERSISTENT_RECURSIVE /w");
        runCommand("delete /w/a", "type:NodeDeleted path:/w/a");
        runCommand("removewatches /w -a", "type:PersistentWatchRemoved path:/w");
        runCommand("removewatches /w -a", "No such watcher for /w");
    }

    private void runAclCommands() throws Exception {
        runCommand("addauth digest alice:a");
        runCommand("whoami", "digest: alice");
        runCommand("create /private secret", "Created /private");
        runCommand("setAcl -s /private auth::cdwa", "aclVersion = 1");
        runCommand("getAcl /private", "'digest,'alice:", ": cdwa");
        runCommand("get /private", "Insufficient permission : /private");
    }

    private void runQuotaCommands() throws Exception {
        runCommand("create /q", "Created /q");
        runCommand("setquota -N 2 /q");
        runCommand("create /q/a 12345", "Created /q/a");
        runCommand("listquota /q", "countHardLimit=2", "count=2,bytes=5");
        runCommand("create /q/b", "Quota has exceeded : /q/b");
        runCommand("delquota /q");
        runCommand("create /q/b", "Created /q/b");
    }

    private void runShellCommands() throws Exception {
        runCommand("config", "server.1=127.0.0.1:", "server.3=127.0.0.1:", "version=");
        runCommand("reconfig -remove 3", "Reconfig is disabled");
        runCommand("version", Version.getVersion());
        runCommand("printwatches", "printwatches is on");
        runCommand("history", " - printwatches");
        runCommand("redo 0", "Created /a");
        runCommand("create -e /e", "Created /e");
        runCommand("close", "state:Closed");
        runCommand("connect", "state:SyncConnected");
        runCommand("stat /e", "Node does not exist: /e");
        runCommand("stat /a", "dataLength = 3");
        runCommand("quit");
        zkCli.expectSuccess();
    }

    private void runCommand(String line, String... expectedOutput) throws Exception {
        executedCommands.add(line.split(" ")[0]);
        zkCli.writeLine(line);
        zkCli.expectOutput(expectedOutput);
    }
}
