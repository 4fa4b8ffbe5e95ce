package io.coord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running JVM, observed from outside through the operating system and {@code jcmd}. */
public record JvmProcess(ProcessHandle process) {
    /** The JVM flag that {@link #measureLiveBytes()} requires. */
    public static final String NATIVE_MEMORY_TRACKING_FLAG = "-XX:NativeMemoryTracking=summary";

    private static final Pattern HEAP_TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");
    private static final Pattern DIRECT_TOTAL = Pattern.compile("Other \\(reserved=\\d+B?, committed=(\\d+)");

    public static JvmProcess current() {
        return new JvmProcess(ProcessHandle.current());
    }

    /** Returns the user and system time of all threads. */
    public Duration readCpuTime() throws IOException {
        return process.info().totalCpuDuration().orElseThrow(() -> new IOException(process + " has exited"));
    }

    /** Returns the part of {@link #readCpuTime()} spent in the JIT compiler threads. */
    public Duration readCompilerCpuTime() throws IOException {
        long nanos = 0;
        try (DirectoryStream<Path> threadDirectories =
                Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
            for (Path threadDirectory : threadDirectories) {
                nanos += readCompilerNanos(threadDirectory);
            }
        }
        return Duration.ofNanos(nanos);
    }

    /** Returns the size of the heap objects that survive a full GC, plus direct memory from any allocator. */
    public long measureLiveBytes() throws IOException, InterruptedException {
        Matcher heapTotal = HEAP_TOTAL.matcher(runJcmd("GC.class_histogram"));
        String nativeMemoryReport = runJcmd("VM.native_memory summary scale=b");
        if (!heapTotal.find() || !nativeMemoryReport.contains("Total:")) {
            throw new IOException("jcmd output contains no memory totals for process " + process);
        }
        // The native memory report omits empty categories.
        Matcher directTotal = DIRECT_TOTAL.matcher(nativeMemoryReport);
        return Long.parseLong(heapTotal.group(1)) + (directTotal.find() ? Long.parseLong(directTotal.group(1)) : 0);
    }

    /** Suspends the process with SIGSTOP. Its sockets stay open but send nothing. */
    public void suspend() throws IOException, InterruptedException {
        runCommand("sh", "-c", "kill -STOP " + process.pid());
    }

    /** Resumes the process after {@link #suspend}. */
    public void resume() throws IOException, InterruptedException {
        runCommand("sh", "-c", "kill -CONT " + process.pid());
    }

    /**
     * Delays the return of every fsync and fdatasync with {@code strace}, until the returned process is destroyed. Returns once
     * that is attached.
     */
    public Process delaySyncs(Duration delay) throws IOException {
        Process tracer = new ProcessBuilder(
                        "strace",
                        "-f",
                        "-o",
                        "/dev/null",
                        "-e",
                        "trace=fsync,fdatasync",
                        "-e",
                        "inject=fsync,fdatasync:delay_exit=" + delay.toMillis() + "ms",
                        "-p",
                        Long.toString(process.pid()))
                .start();
        String firstLine = tracer.errorReader(UTF_8).readLine();
        if (firstLine == null || !firstLine.contains("attached")) {
            tracer.destroy();
            throw new IOException("strace cannot attach to process " + process.pid() + ": " + firstLine);
        }
        return tracer;
    }

    static String getToolPath(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    private static long readCompilerNanos(Path threadDirectory) throws IOException {
        try {
            if (!Files.readString(threadDirectory.resolve("comm")).contains("CompilerThre")) {
                return 0;
            }
            String statistics = Files.readString(threadDirectory.resolve("schedstat"));
            return Long.parseLong(statistics.substring(0, statistics.indexOf(' ')));
        } catch (IOException e) {
            if (Files.exists(threadDirectory.resolve("comm"))) {
                throw e;
            }
            return 0;
        }
    }

    private String runJcmd(String command) throws IOException, InterruptedException {
        return runCommand(getToolPath("jcmd"), Long.toString(process.pid()), command);
    }

    static String runCommand(String... command) throws IOException, InterruptedException {
        Process toolProcess =
                new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(toolProcess.getInputStream().readAllBytes(), UTF_8);
        if (toolProcess.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + ": " + output.strip());
        }
        return output;
    }
}
