package consumer.artifacts;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the module in {@code no-client/src/application}. Its whole output is compared, so a JVM warning fails a test. */
class ApplicationTest {
    /** Silences SLF4J's notice that the application has no logging back end. */
    private static final String QUIET_SLF4J = "-Dslf4j.internal.verbosity=ERROR";

    private static String searchPath;

    @BeforeAll
    static void compileApplication(@TempDir Path outputDirectory) {
        String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> new File(entry).getName().matches("(coord|slf4j)-.*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        int exitCode = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                        System.out,
                        System.err,
                        "--module-path=" + libraries,
                        "-d",
                        outputDirectory.toString(),
                        "src/application/module-info.java",
                        "src/application/application/Main.java");
        assertEquals(0, exitCode, "exit code of javac");
        searchPath = outputDirectory + File.pathSeparator + libraries;
    }

    @Test
    void usesNioOnClassPath() throws Exception {
        assertOutput(null, "NioIoHandler", QUIET_SLF4J, "--class-path=" + searchPath, "application.Main");
    }

    @Test
    void usesNioOnModulePath() throws Exception {
        assertOutput(
                "io.coord.server",
                "NioIoHandler",
                QUIET_SLF4J,
                "--module-path=" + searchPath,
                "--module=application/application.Main");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void usesEpollOnClassPathWithNativeAccess() throws Exception {
        assertOutput(
                null,
                "EpollIoHandler",
                QUIET_SLF4J,
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + searchPath,
                "application.Main");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void usesEpollOnModulePathWithNativeAccess() throws Exception {
        assertOutput(
                "io.coord.server",
                "EpollIoHandler",
                QUIET_SLF4J,
                "--enable-native-access=io.coord.server",
                "--module-path=" + searchPath,
                "--module=application/application.Main");
    }

    /** @param moduleName the name of the server's module, or null if it is unnamed */
    private static void assertOutput(String moduleName, String ioHandlerName, String... javaArguments)
            throws Exception {
        Process process = JavaLauncher.startJava(javaArguments);

        assertEquals(
                List.of(
                        "module=" + moduleName,
                        "data=value",
                        "metrics=true",
                        "console=true",
                        "transport=" + ioHandlerName),
                process.inputReader().readAllLines());
        assertEquals(0, process.waitFor());
    }
}
