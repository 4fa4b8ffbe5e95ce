package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests corruption on a standalone server, which has no peer to resynchronize from. */
class StandaloneCorruptionTest {
    @AutoClose
    private final CoordEnsemble ensemble = CoordEnsemble.start(1);

    private final EnsembleMember server = ensemble.member(1);
    private final MemberDataFiles files = new MemberDataFiles(server.dataDir());
    private final AcknowledgedWrites writes = new AcknowledgedWrites();

    @BeforeEach
    void writeAndStop() {
        writes.createNodes(server.connectString(), 20);
        server.stop();
    }

    @ParameterizedTest
    @EnumSource(names = {"GARBAGE_AFTER_LAST_RECORD", "GARBAGE_AFTER_EVERY_FILE", "LOCK_FILES_DELETED"})
    void recoversWhenNoAcknowledgedWriteIsAffected(DataFileFault fault) throws IOException {
        fault.mutation.applyTo(files);

        server.restart();

        writes.assertDurableOnAllMembers(ensemble);
    }

    @ParameterizedTest
    @CsvSource({
        "LAST_RECORD_TRUNCATED, log-",
        "LAST_RECORD_BIT_FLIP, log-",
        "LOG_TRUNCATED, log-",
        "LOG_BIT_FLIP, log-",
        "LOG_HEADER_BIT_FLIP, log-",
        "LOG_DELETED, log-",
        "MANIFEST_BIT_FLIP, manifest",
        "MANIFEST_DELETED, manifest"
    })
    void startupFailsWithFileAndOffsetAndModifiesNoFile(DataFileFault fault, String filePrefix) throws IOException {
        Path file = files.listByPrefix(filePrefix).get(0);
        fault.mutation.applyTo(files);
        Map<Path, ByteBuffer> contentsBefore = files.readContents();

        assertThatThrownBy(server::restart)
                .isInstanceOf(CoordException.class)
                .hasMessageContaining(file.toString())
                .hasMessageMatching(".* offset \\d+.*");
        assertThat(files.readContents()).isEqualTo(contentsBefore);
    }

    @Test
    void rejectsLogTruncatedSinceLastStartup() throws IOException {
        server.restart();
        server.stop();

        startupFailsWithFileAndOffsetAndModifiesNoFile(DataFileFault.LOG_TRUNCATED, "log-");
    }
}
