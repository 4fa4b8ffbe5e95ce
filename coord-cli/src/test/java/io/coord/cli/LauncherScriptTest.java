package io.coord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs bin/coord in a temporary checkout, with a java stub that prints its arguments and an mvn stub that counts its
 * runs.
 */
@DisabledOnOs(OS.WINDOWS)
class LauncherScriptTest {
    @TempDir
    Path directory;

    private Path checkout;
    private Path jar;
    private Path scriptSymlink;

    @BeforeEach
    void createCheckout() throws IOException {
        checkout = directory.toRealPath().resolve("my checkout");
        jar = checkout.resolve("coord-server/target/coord.jar");
        Files.createDirectories(jar.getParent());
        Files.createFile(checkout.resolve("pom.xml"));
        writeExecutable(checkout.resolve("bin/coord"), Files.readString(Path.of("..", "bin", "coord")));
        writeJavaStub("25.0.3+9-LTS");
        writeMavenStub("echo built >> builds; touch coord-server/target/coord.jar");
        scriptSymlink = Files.createSymbolicLink(directory.resolve("link"), Path.of("my checkout/bin/coord"));
    }

    @Test
    void passesJavaOptsAndLeadingFlagsToJavaAndOtherArgumentsToCoord() throws Exception {
        try (ChildProcess child = launchScript("-Da=b c", "server", "my zoo.cfg", "-Dlate", "")) {
            assertThat(child.awaitExit()).isZero();
            assertThat(child.readStdout().lines())
                    .endsWith("-Xmx1g", "*", "-Da=b c", "-jar", jar.toString(), "server", "my zoo.cfg", "-Dlate", "");
        }
    }

    @Test
    void buildsOnlyWhenJarIsMissingOrStale() throws Exception {
        assertThat(launchAndCountBuilds()).isEqualTo(1);
        assertThat(launchAndCountBuilds()).isEqualTo(1);
        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        assertThat(launchAndCountBuilds()).isEqualTo(2);
    }

    @Test
    void concurrentLaunchesShareOneBuild() throws Exception {
        try (ChildProcess first = launchScript();
                ChildProcess second = launchScript()) {
            assertThat(List.of(first.awaitExit(), second.awaitExit())).containsOnly(0);
        }
        assertThat(launchAndCountBuilds()).isEqualTo(1);
    }

    @Test
    void failedBuildStartsNothingAndReleasesBuildLock() throws Exception {
        writeMavenStub("exit 1");
        try (ChildProcess child = launchScript("server")) {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.readStdout()).isEmpty();
            assertThat(child.readStderr()).endsWith("coord: the build failed\n");
        }
        assertThat(checkout.resolve("target")).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_462-b08", "17.0.15+6", "24+36"})
    void rejectsOlderJavaAndNamesItsVersion(String version) throws Exception {
        writeJavaStub(version);
        try (ChildProcess child = launchScript("server")) {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.readStderr()).contains("has version " + version, "JDK 25 or later");
        }
        assertThat(checkout.resolve("builds")).doesNotExist();
    }

    private int launchAndCountBuilds() throws Exception {
        try (ChildProcess child = launchScript()) {
            assertThat(child.awaitExit()).isZero();
        }
        return Files.readAllLines(checkout.resolve("builds")).size();
    }

    private ChildProcess launchScript(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(scriptSymlink.toString()));
        command.addAll(List.of(arguments));
        Map<String, String> variables = Map.of(
                "JAVA_HOME",
                directory.resolve("jdk").toString(),
                "JAVA_OPTS",
                "-Xmx1g *",
                "PATH",
                directory.resolve("maven") + ":" + System.getenv("PATH"));
        return new ChildProcess(directory, variables, command);
    }

    private void writeJavaStub(String version) throws IOException {
        writeExecutable(directory.resolve("jdk/bin/java"), """
                #!/bin/sh
                [ "$1" != -fullversion ] || exec echo 'openjdk full version "VERSION"' >&2
                printf '%s\\n' "$@"
                """.replace("VERSION", version));
    }

    private void writeMavenStub(String commands) throws IOException {
        writeExecutable(directory.resolve("maven/mvn"), "#!/bin/sh\n" + commands + "\n");
    }

    private static void writeExecutable(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
    }
}
