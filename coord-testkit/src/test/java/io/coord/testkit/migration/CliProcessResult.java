package io.coord.testkit.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.JavaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The exit code and output of a coord command that ran in a child process. */
record CliProcessResult(int exitCode, String output) {
    static ProcessBuilder newProcessBuilder(Object... arguments) {
        return JavaProcess.of(Stream.concat(
                        Stream.of("io.coord.cli.Main"), Stream.of(arguments).map(Object::toString))
                .toArray(String[]::new));
    }

    static CliProcessResult runCommand(Object... arguments) throws Exception {
        return runCommand(newProcessBuilder(arguments));
    }

    static CliProcessResult runCommand(ProcessBuilder command) throws Exception {
        Path outputFile = Files.createTempFile("coord-output", "");
        Process process = command.redirectOutput(outputFile.toFile()).start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS))
                    .as("process exited within 60 seconds")
                    .isTrue();
            return new CliProcessResult(process.exitValue(), Files.readString(outputFile));
        } finally {
            process.destroyForcibly();
            Files.delete(outputFile);
        }
    }

    String assertSuccess() {
        assertThat(exitCode).as(output).isZero();
        return output;
    }

    /** Asserts exit code 1 without a stack trace, and returns the error message line. */
    String assertFailure() {
        assertThat(exitCode).as(output).isOne();
        assertThat(output).doesNotContain("\tat ");
        return output.lines()
                .filter(line -> line.startsWith("coord: "))
                .findAny()
                .orElseThrow();
    }
}
