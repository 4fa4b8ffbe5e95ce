package io.coord.tenants.support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Builds the command line of a JVM that starts quickly and can resolve only this machine's host names. */
public final class JavaCommandBuilder {
    private static final String HOSTS_FILE_PROPERTY = "jdk.net.hosts.file";

    private final List<String> flags = new ArrayList<>(List.of(
            "-Xmx384m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError",
            "-Djava.net.preferIPv4Stack=true",
            "-D" + HOSTS_FILE_PROPERTY + "=" + getPathProperty(HOSTS_FILE_PROPERTY)));
    private final List<String> classPath = new ArrayList<>();
    private Path javaHome = getPathProperty("java.home");

    private JavaCommandBuilder(String... classPath) {
        this.classPath.addAll(List.of(classPath));
    }

    /** Returns a builder with the jars of module {@code name} under distributions/, without the test's class path. */
    public static JavaCommandBuilder forDistribution(String name) throws IOException {
        Path distributions = getPathProperty("tenants.distributions");
        String jars = Files.readString(distributions.resolve(name).resolve("target/classpath"));
        return new JavaCommandBuilder(distributions.resolve("logging").toString(), jars);
    }

    /** Grants native access as the manifest does under {@code java -jar}, so that coord uses epoll. */
    static JavaCommandBuilder forCoord() {
        return new JavaCommandBuilder(getPathProperty("tenants.coordJar").toString())
                .addFlags(List.of("--enable-native-access=ALL-UNNAMED"));
    }

    /** Writes the hosts file that replaces DNS in the test's JVM and in its child JVMs. */
    static void writeHostsFile() throws IOException {
        String hostname = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        Files.writeString(getPathProperty(HOSTS_FILE_PROPERTY), Testbed.HOST + " localhost " + hostname + "\n");
    }

    public JavaCommandBuilder addFlags(List<String> extraFlags) {
        flags.addAll(extraFlags);
        return this;
    }

    /** Prepends {@code directory}, which contains configuration files, to the class path. */
    public JavaCommandBuilder addConfigDirectory(Path directory) {
        classPath.addFirst(directory.toString());
        return this;
    }

    /** Selects a JDK other than the test's, for a program that cannot run on it. */
    public JavaCommandBuilder setJavaHome(Path javaHome) {
        this.javaHome = javaHome;
        return this;
    }

    public List<String> buildCommand(String mainClass, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin/java").toString());
        command.addAll(flags);
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), mainClass));
        command.addAll(List.of(arguments));
        return command;
    }

    private static Path getPathProperty(String property) {
        return Path.of(Objects.requireNonNull(
                System.getProperty(property), "system property " + property + " is not set; run mvn -Ptenants"));
    }
}
