package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.junit.CoordExtension;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs in every consumer. */
@ExtendWith(CoordExtension.class)
class EnsembleTest {
    private static List<EnsembleMember> startedMembers = List.of();

    @AfterAll
    static void assertExtensionClosedEnsemble() {
        startedMembers.forEach(member -> assertFalse(member.isRunning(), member.toString()));
    }

    @Test
    void runsUnderJUnit5() {
        String version = ExtensionContext.class.getPackage().getImplementationVersion();

        assertTrue(version.startsWith("5."), version);
    }

    @Test
    void preservesEphemeralNodeAcrossLeaderFailover(CoordEnsemble ensemble) {
        startedMembers = ensemble.members();
        try (CoordSession session = ensemble.followers().getFirst().server().openSession(Duration.ofSeconds(30))) {
            session.create("/node", "value".getBytes(UTF_8), CreateMode.EPHEMERAL).join();

            ensemble.leader().kill();

            session.sync().join();
            assertEquals("value", new String(session.getData("/node").join().data(), UTF_8));
        }
    }
}
