package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.CONFIG_WITH_PEERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VoteMarkersTest {
    private static final HardState VOTE = new HardState(7, 2, new byte[0]);

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private StorageFixture fixture;

    @BeforeEach
    void openStorageAndVote() throws IOException {
        fixture = new StorageFixture(disk, CONFIG_WITH_PEERS);
        fixture.runToCompletion(onDone -> fixture.storage.saveHardState(new HardState(6, 1, new byte[0]), onDone));
    }

    @Test
    void voteTakesOneSyncAndSurvivesPowerLoss() throws IOException {
        long syncCount = disk.getSyncCount();
        fixture.runToCompletion(onDone -> fixture.storage.saveHardState(VOTE, onDone));
        assertThat(disk.getSyncCount()).isEqualTo(syncCount + 1);

        disk.crash();

        assertThat(new StorageFixture(disk, CONFIG_WITH_PEERS)
                        .getRecoveredState()
                        .hardState())
                .isEqualTo(VOTE);
        assertThat(listMarkers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void voteSurvivesLossOfEitherMarker(int markerIndex) throws IOException {
        fixture.runToCompletion(onDone -> fixture.storage.saveHardState(VOTE, onDone));
        disk.runWithoutOperations(fixture::close);
        assertThat(listMarkers()).hasSize(2);

        disk.wipe(listMarkers().get(markerIndex));

        assertThat(new StorageFixture(disk, CONFIG_WITH_PEERS)
                        .getRecoveredState()
                        .hardState())
                .isEqualTo(VOTE);
    }

    private List<Path> listMarkers() {
        return disk.listFiles().stream()
                .filter(file -> file.getFileName().toString().startsWith("vote-"))
                .toList();
    }
}
