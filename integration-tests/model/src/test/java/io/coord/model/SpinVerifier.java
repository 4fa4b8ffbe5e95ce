package io.coord.model;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Generates, compiles and runs Spin's verifier, {@code pan}, for one configuration of the model. */
final class SpinVerifier {
    private static final String MODEL_FILE_NAME = "consensus.pml";
    private static final Duration PROCESS_TIMEOUT = Duration.ofMinutes(10);
    private static final Pattern VIOLATED_ASSERTION = Pattern.compile("assertion violated (\\w+)");
    private static final Pattern STATE_COUNT = Pattern.compile("(\\d+) states, stored");
    private static final Pattern INCOMPLETE_SEARCH = Pattern.compile("Search not completed|max search depth too small");

    sealed interface SearchResult {}

    /** Every reachable state was visited, and no assertion was violated. */
    record Verified(long stateCount) implements SearchResult {}

    /** @param trace the steps that lead to the violation, one per line */
    record Counterexample(String assertion, String trace) implements SearchResult {}

    /** The search ended before it visited every state, for example at the depth limit or the memory limit. */
    record Incomplete(String output) implements SearchResult {}

    private final Path outputDirectory;
    private final List<String> macros;
    private int optimizationLevel;
    private int maxDepth = 1_000;
    private int maxMemoryMegabytes = 4_096;

    /**
     * @param name the directory under {@code target/spin} that receives the verifier and the output of each command
     * @param macros the preprocessor definitions, each {@code NAME} or {@code NAME=value}
     */
    SpinVerifier(String name, List<String> macros) {
        outputDirectory = Path.of("target", "spin", name).toAbsolutePath();
        this.macros = macros;
    }

    /** Compiles an optimized verifier, which saves time only in a long search. */
    SpinVerifier withOptimization() {
        optimizationLevel = 1;
        return this;
    }

    SpinVerifier withMaxDepth(int maxDepth) {
        this.maxDepth = maxDepth;
        return this;
    }

    SpinVerifier withMaxMemoryMegabytes(int maxMemoryMegabytes) {
        this.maxMemoryMegabytes = maxMemoryMegabytes;
        return this;
    }

    /** Runs a depth-first search that stores every state in full, until the first violation. */
    SearchResult runSearch() throws IOException, InterruptedException {
        Files.createDirectories(outputDirectory);
        Files.copy(
                Path.of("src", "test", "spin", MODEL_FILE_NAME),
                outputDirectory.resolve(MODEL_FILE_NAME),
                REPLACE_EXISTING);
        runSpin("generate.log", "-a");
        // Every step accesses global state, so partial-order reduction would remove none.
        runCommand(
                "compile.log",
                List.of(
                        "gcc",
                        "-O" + optimizationLevel,
                        "-DSAFETY",
                        "-DNOREDUCE",
                        "-DMEMLIM=" + maxMemoryMegabytes,
                        "-o",
                        "pan",
                        "pan.c"));
        String output =
                runCommand("search.log", List.of(outputDirectory.resolve("pan").toString(), "-n", "-m" + maxDepth));

        // pan exits with status 0 whatever the result, so only its output distinguishes them.
        Matcher violation = VIOLATED_ASSERTION.matcher(output);
        if (violation.find()) {
            return new Counterexample(violation.group(1), runSpin("trace.log", "-t", "-T", "-B"));
        }
        Matcher stateCount = STATE_COUNT.matcher(output);
        return output.contains("errors: 0")
                        && !INCOMPLETE_SEARCH.matcher(output).find()
                        && stateCount.find()
                ? new Verified(Long.parseLong(stateCount.group(1)))
                : new Incomplete(output);
    }

    private String runSpin(String logFileName, String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("spin"));
        macros.forEach(macro -> command.add("-D" + macro));
        command.addAll(List.of(options));
        command.add(MODEL_FILE_NAME);
        return runCommand(logFileName, command);
    }

    private String runCommand(String logFileName, List<String> command) throws IOException, InterruptedException {
        Path logFile = outputDirectory.resolve(logFileName);
        Process process = new ProcessBuilder(command)
                .directory(outputDirectory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(logFile.toFile())
                .start();
        try {
            if (!process.waitFor(PROCESS_TIMEOUT)) {
                throw new IOException(command + " did not exit within " + PROCESS_TIMEOUT + "; see " + logFile);
            }
        } finally {
            process.destroyForcibly();
        }
        String output = Files.readString(logFile);
        if (process.exitValue() != 0) {
            throw new IOException(command + " exited with status " + process.exitValue() + ":\n" + output);
        }
        return output;
    }
}
