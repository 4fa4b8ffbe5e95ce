package io.coord.testkit.repair;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import io.coord.testkit.process.ServerProcess.CommandResult;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the error output and the recovery commands for faults that a member cannot repair automatically. */
class ManualRecoveryTest {
    private final AcknowledgedWrites writes = new AcknowledgedWrites();

    @TempDir
    private Path directory;

    @ParameterizedTest
    @EnumSource(names = {"LAST_RECORD_BIT_FLIP", "LOG_TRUNCATED"})
    void killedStandaloneServerWithCorruptedLogExitsWithFileAndOffset(DataFileFault fault) throws IOException {
        try (ProcessEnsemble ensemble = new ProcessEnsemble(directory, 1, "")) {
            ensemble.startAll();
            ServerProcess server = ensemble.getMembers().get(0);
            writes.createNodes(server.getAddress(), 10);
            server.kill();
            MemberDataFiles files = new MemberDataFiles(server.getDataDir());
            fault.mutation.applyTo(files);

            server.start();

            assertThat(server.awaitExit()).isOne();
            assertThat(server.readOutput().lines())
                    .last()
                    .asString()
                    .contains("coord: ", files.findNewestSegment().toString(), "is corrupt at offset");
        }
    }

    @Test
    void forceQuorumRebuildsEnsembleFromLastIntactMember() throws IOException {
        try (ProcessEnsemble ensemble = new ProcessEnsemble(directory, 3, "")) {
            ensemble.startAll();
            ServerProcess survivor = ensemble.getMembers().get(0);
            List<ServerProcess> corruptedMembers = ensemble.getMembers().subList(1, 3);
            writes.createNodes(survivor.getAddress(), 10);
            corruptedMembers.forEach(ServerProcess::kill);
            for (ServerProcess member : corruptedMembers) {
                DataFileFault.MANIFEST_DELETED.mutation.applyTo(new MemberDataFiles(member.getDataDir()));
                member.start();
            }
            awaitWithTimeout()
                    .until(() -> corruptedMembers.getFirst().readOutput().contains("coord force-quorum"));
            assertCommandRejected(survivor.runCommand("force-quorum", "--accept-data-loss"), "in use");
            ensemble.getMembers().forEach(ServerProcess::kill);
            MemberDataFiles files = new MemberDataFiles(survivor.getDataDir());
            Map<Path, ByteBuffer> contentsBefore = files.readContents();
            assertCommandRejected(survivor.runCommand("force-quorum"), "nothing was changed");
            assertThat(files.readContents()).isEqualTo(contentsBefore);

            CommandResult forceQuorumResult = survivor.runCommand("force-quorum", "--accept-data-loss");

            assertThat(forceQuorumResult.exitCode())
                    .as(forceQuorumResult.output())
                    .isZero();
            assertThat(forceQuorumResult.output()).contains("will be lost permanently", "Start it first");
            int outputOffset = survivor.readOutput().length();
            ensemble.startAll();
            writes.createNodes(survivor.getAddress(), 5);
            awaitWithTimeout()
                    .until(() -> survivor.readOutput()
                            .substring(outputOffset)
                            .contains("applied a membership with the voters [1, 2, 3]"));
            survivor.kill();
            ensemble.awaitMemberInMode("leader");
            corruptedMembers.forEach(member -> writes.assertPresentOn(member.getAddress()));
        }
    }

    private static void assertCommandRejected(CommandResult result, String expectedMessage) {
        assertThat(result.exitCode()).isOne();
        assertThat(result.output()).contains("will be lost permanently", expectedMessage);
    }
}
