package io.coord.bench.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.bench.scenario.StallRecorder.TimeSpan;
import java.util.List;
import org.junit.jupiter.api.Test;

class StallRecorderTest {
    private static final long NANOS_PER_MILLI = 1_000_000;

    @Test
    void parsesGcPausesAndIgnoresConcurrentPhases() {
        String gcLog = """
                [1000000ns] Using G1
                [50000000ns] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 51M->4M(1024M) 12.500ms
                [90000000ns] GC(1) Concurrent Mark Cycle 30.000ms
                """;

        assertThat(StallRecorder.parseGcPauses(gcLog)).containsExactly(new TimeSpan(37_500_000, 50_000_000));
    }

    @Test
    void subtractsOverlappingPausesOnlyOnce() {
        StallRecorder stalls = new StallRecorder();
        stalls.onReply(100 * NANOS_PER_MILLI, 200 * NANOS_PER_MILLI);
        stalls.onReply(300 * NANOS_PER_MILLI, 320 * NANOS_PER_MILLI);
        List<TimeSpan> pauses =
                List.of(createSpan(190, 250), createSpan(90, 130), createSpan(120, 160), createSpan(125, 140));

        assertThat(stalls.getLongestStall()).hasMillis(100);
        assertThat(stalls.getLongestStallExcluding(pauses)).hasMillis(30);
        assertThat(stalls.getLongestStallExcluding(List.of(createSpan(100, 195))))
                .hasMillis(20);
    }

    private static TimeSpan createSpan(long startMillis, long endMillis) {
        return new TimeSpan(startMillis * NANOS_PER_MILLI, endMillis * NANOS_PER_MILLI);
    }
}
