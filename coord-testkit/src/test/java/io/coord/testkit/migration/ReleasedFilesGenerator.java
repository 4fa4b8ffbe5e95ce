package io.coord.testkit.migration;

import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;

/** Writes the resources of {@link ReleasedFilesTest} with the jar in {@code -Dupgrade.jar}. */
final class ReleasedFilesGenerator {
    private static final long MAX_TTL_MILLIS = (1L << 40) - 1;

    private ReleasedFilesGenerator() {}

    /** @param arguments the output directory */
    static void main(String[] arguments) throws Exception {
        Path outputDirectory = Files.createDirectories(Path.of(arguments[0]));
        Path directory = Files.createTempDirectory("coord");
        try (ReservedPorts ports = new ReservedPorts()) {
            writeFiles(
                    List.of(new ServerInstallation(directory.resolve("standalone"))),
                    outputDirectory.resolve("standalone"));
            writeFiles(ServerInstallation.createEnsemble(directory, ports), outputDirectory.resolve("ensemble"));
        } finally {
            FileUtils.deleteDirectory(directory.toFile());
        }
    }

    /** Leaves snapshots, a log after them and an open session, as {@code kill -9} does. */
    private static void writeFiles(List<ServerInstallation> members, Path outputDirectory) throws Exception {
        Files.createDirectories(outputDirectory);
        for (ServerInstallation member : members) {
            member.addSetting("coord.snapshotLogBytes=4000");
            member.startReleasedCoord();
        }
        try (StockClient client = members.getFirst().connectAsSuperuser()) {
            MigrationTreeFixtures.createAllNodeTypes(client);
            client.delete("/large", -1);
            client.delete("/ttl", -1);
            client.create(
                    "/ttl",
                    new byte[0],
                    ZooDefs.Ids.OPEN_ACL_UNSAFE,
                    CreateMode.PERSISTENT_WITH_TTL,
                    null,
                    MAX_TTL_MILLIS);
            MigrationTreeFixtures.sendRandomWrites(client, 1, 300);
            Files.writeString(outputDirectory.resolve("tree.txt"), formatTree(MigrationTreeFixtures.readTree(client)));
            for (ServerInstallation member : members) {
                member.readTree();
            }
            CliProcessResult.runCommand(ServerInstallation.newReleasedCommand(
                            "backup",
                            members.getFirst().zooCfg.toString(),
                            "--to",
                            outputDirectory.resolve("backup").toString()))
                    .assertSuccess();
            for (ServerInstallation member : members) {
                member.close();
                FileUtils.copyDirectory(
                        member.baseDirectory.toFile(),
                        outputDirectory
                                .resolve(member.baseDirectory.getFileName())
                                .toFile(),
                        file -> !List.of("zoo.cfg", "output", "myid", "lock", "lock.jvm")
                                .contains(file.getName()));
            }
        }
    }

    static String formatTree(Map<String, String> tree) {
        StringBuilder text = new StringBuilder();
        tree.forEach((path, node) ->
                text.append(path).append(' ').append(node.replace("\n", " ")).append('\n'));
        return text.toString();
    }
}
