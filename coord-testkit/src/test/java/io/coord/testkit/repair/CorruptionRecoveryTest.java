package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.ServerLogCapture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CorruptionRecoveryTest {
    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    @AutoClose
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("coord.snapshotLogBytes", "2KiB").start();

    private final AcknowledgedWrites writes = new AcknowledgedWrites();
    private final EnsembleMember target = ensemble.followers().get(0);
    private final MemberDataFiles files = new MemberDataFiles(target.dataDir());

    @ParameterizedTest
    @EnumSource
    void corruptedMemberResynchronizesAndQuarantinesUnusableFiles(DataFileFault fault) throws IOException {
        writeUntilSecondSnapshot();
        target.stop();
        fault.mutation.applyTo(files);
        Collection<ByteBuffer> corruptedContents = files.readContents().values();
        writes.createNodes(ensemble.leader().connectString(), 5);

        target.restart();

        assertRepaired();
        if (fault.requiresQuarantine) {
            assertThat(files.listQuarantined()).isNotEmpty();
            log.awaitLine("Quarantined files");
        }
        for (Path file : files.listQuarantined()) {
            assertThat(corruptedContents).contains(ByteBuffer.wrap(Files.readAllBytes(file)));
        }
    }

    @Test
    void memberWithRolledBackDirectoryCatchesUp() throws IOException {
        writes.createNodes(target.connectString(), 5);
        target.stop();
        Map<Path, ByteBuffer> backup = files.readContents();
        target.restart();
        ensemble.moveLeadershipTo(target);
        writeUntilSecondSnapshot();
        target.stop();

        files.restoreContents(backup);
        target.restart();

        assertRepaired();
    }

    @Test
    void wipedMemberResynchronizes() throws IOException {
        writeUntilSecondSnapshot();

        target.wipe();
        target.restart();

        assertRepaired();
        log.awaitLine("Member " + target.id() + " has the new directoryId");
    }

    @Test
    void corruptedAndLaggingMembersCannotElectLeader() throws IOException {
        EnsembleMember intact = ensemble.leader();
        EnsembleMember lagging = ensemble.followers().get(1);
        writes.createNodes(lagging.connectString(), 5);
        lagging.stop();
        writes.createNodes(target.connectString(), 5);
        intact.kill();
        target.stop();
        DataFileFault.LOG_BIT_FLIP.mutation.applyTo(files);

        target.restart();
        lagging.restart();

        log.awaitLine("neither votes nor serves", "coord force-quorum");
        assertThat(files.listQuarantined()).isEmpty();
        assertThatThrownBy(() -> target.server().awaitReady(Duration.ZERO))
                .hasMessageContaining("its files are corrupt");
        assertThat(List.of(target, lagging)).noneMatch(EnsembleMember::isReady);
        intact.restart();
        writes.assertDurableOnAllMembers(ensemble);
    }

    @Test
    void olderCopyAndLaggingMemberWaitForIntactMember() throws IOException {
        EnsembleMember intact = ensemble.leader();
        EnsembleMember lagging = ensemble.followers().get(1);
        target.stop();
        Map<Path, ByteBuffer> olderCopy = files.readContents();
        target.restart();
        ensemble.awaitReady();
        lagging.stop();
        writes.createNodes(intact.connectString(), 100);
        intact.kill();
        target.stop();
        files.restoreContents(olderCopy);

        assertOthersWaitFor(intact);
    }

    @Test
    void twoWipedMembersWaitForIntactMember() {
        writes.createNodes(target.connectString(), 5);
        target.stop();
        ensemble.members().stream().filter(member -> member != target).forEach(EnsembleMember::wipe);

        assertOthersWaitFor(target);
    }

    @Test
    void directoryCopiedToEveryMemberOfNewEnsembleIsServed() throws IOException {
        writes.createNodes(target.connectString(), 20);
        target.stop();
        ensemble.members().forEach(EnsembleMember::stop);

        try (CoordEnsemble newEnsemble = CoordEnsemble.start(3)) {
            for (EnsembleMember member : newEnsemble.members()) {
                member.wipe();
                FileUtils.copyDirectory(
                        target.dataDir().toFile(), member.dataDir().toFile());
            }
            newEnsemble.members().forEach(EnsembleMember::restart);

            writes.assertDurableOnAllMembers(newEnsemble);
        }
    }

    private void assertOthersWaitFor(EnsembleMember intact) {
        ensemble.members().stream().filter(member -> member != intact).forEach(EnsembleMember::restart);

        log.awaitLine("waits for the members [" + intact.id() + "]");
        assertThat(ensemble.members()).noneMatch(EnsembleMember::isReady);
        intact.restart();
        writes.assertDurableOnAllMembers(ensemble);
    }

    private void writeUntilSecondSnapshot() throws IOException {
        ensemble.awaitReady();
        writes.createNodes(target.connectString(), 10);
        // The second snapshot starts only after the first is complete.
        while (files.listSnapshots().size() < 2) {
            writes.createNodes(target.connectString(), 10);
        }
        writes.createNodes(target.connectString(), 2);
    }

    /**
     * Asserts that the target has every write and counts toward a quorum again, by committing with one other member
     * killed.
     */
    private void assertRepaired() {
        ensemble.awaitReady();
        writes.assertPresentOn(target.connectString());
        EnsembleMember otherFollower = ensemble.followers().stream()
                .filter(member -> !member.equals(target))
                .findAny()
                .orElseThrow();
        otherFollower.kill();
        writes.createNodes(target.connectString(), 2);
        otherFollower.restart();
        writes.assertDurableOnAllMembers(ensemble);
    }
}
