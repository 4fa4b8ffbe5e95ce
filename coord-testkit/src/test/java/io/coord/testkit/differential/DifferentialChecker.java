package io.coord.testkit.differential;

import static java.util.stream.Collectors.joining;

import io.coord.testkit.differential.ScriptRunner.TranscriptLine;
import io.coord.testkit.differential.ScriptStep.Send;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs scripts against a new pair of servers and reports the first difference between their transcripts. */
record DifferentialChecker(Supplier<ServerUnderTest> reference, Supplier<ServerUnderTest> candidate) {
    private static final Duration SHRINK_TIMEOUT = Duration.ofMinutes(5);

    /** The first transcript lines that differ, and the steps that produce them. */
    record Mismatch(List<ScriptStep> script, TranscriptLine expected, TranscriptLine actual) {
        @Override
        public String toString() {
            return script.stream().map(step -> "  " + step + "\n").collect(joining())
                    + "ZooKeeper to " + expected.user() + ": " + expected.text() + "\n"
                    + "    coord to " + actual.user() + ": " + actual.text();
        }
    }

    /** Fails with the seed and a shrunk script if the servers differ on the script generated from {@code seed}. */
    void checkSeed(long seed, int operationCount) {
        Optional<Mismatch> mismatch = findMismatch(ScriptGenerator.generateScript(seed, operationCount));
        if (mismatch.isPresent()) {
            throw new AssertionError("The servers differ with -Ddifferential.seed=" + seed + " after these steps:\n"
                    + shrinkMismatch(mismatch.get()));
        }
    }

    Optional<Mismatch> findMismatch(List<ScriptStep> script) {
        List<TranscriptLine> expected = ScriptRunner.runScript(script, reference);
        List<TranscriptLine> actual = ScriptRunner.runScript(script, candidate);
        var endOfTranscript = new TranscriptLine(script.size(), ScriptUser.SUPER, "end of transcript");
        for (int i = 0; i < Math.max(expected.size(), actual.size()); i++) {
            TranscriptLine expectedLine = i < expected.size() ? expected.get(i) : endOfTranscript;
            TranscriptLine actualLine = i < actual.size() ? actual.get(i) : endOfTranscript;
            if (!expectedLine.equals(actualLine)) {
                return Optional.of(new Mismatch(
                        script.subList(0, Math.max(expectedLine.stepCount(), actualLine.stepCount())),
                        expectedLine,
                        actualLine));
            }
        }
        return Optional.empty();
    }

    private Mismatch shrinkMismatch(Mismatch mismatch) {
        Instant deadline = Instant.now().plus(SHRINK_TIMEOUT);
        Mismatch shrunk = removeSteps(mismatch, deadline);
        return findMismatch(removePipelining(shrunk.script()))
                .map(unpipelined -> removeSteps(unpipelined, deadline))
                .orElse(shrunk);
    }

    /** Removes chunks of steps, halving the chunk size each pass, as long as the servers still differ without them. */
    private Mismatch removeSteps(Mismatch mismatch, Instant deadline) {
        Mismatch smallest = mismatch;
        for (int chunkSize = Integer.highestOneBit(mismatch.script().size()); chunkSize > 0; chunkSize /= 2) {
            int startIndex = 0;
            while (startIndex < smallest.script().size() && Instant.now().isBefore(deadline)) {
                List<ScriptStep> remainingSteps = new ArrayList<>(smallest.script());
                remainingSteps
                        .subList(startIndex, Math.min(startIndex + chunkSize, remainingSteps.size()))
                        .clear();
                Optional<Mismatch> remainingMismatch = findMismatch(remainingSteps);
                if (remainingMismatch.isPresent()) {
                    smallest = remainingMismatch.get();
                } else {
                    startIndex += chunkSize;
                }
            }
        }
        return smallest;
    }

    private static List<ScriptStep> removePipelining(List<ScriptStep> script) {
        return script.stream()
                .flatMap(step -> step instanceof Send send
                        ? send.calls().stream().<ScriptStep>map(call -> new Send(send.user(), call))
                        : Stream.of(step))
                .toList();
    }
}
