package consumer.artifacts;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Starts JVMs with no flags but the caller's. */
final class JavaLauncher {
    private static final int TIMEOUT_SECONDS = 90;

    private JavaLauncher() {}

    /** Merges stderr into stdout. The process is killed at the timeout, so reading its output always ends. */
    static Process startJava(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS).execute(process::destroyForcibly);
        return process;
    }
}
