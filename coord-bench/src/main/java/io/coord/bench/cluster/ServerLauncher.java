package io.coord.bench.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The launch parameters of one server variant, which are the only difference between the compared servers.
 *
 * @param arguments the JVM arguments between the heap flags and the path of zoo.cfg
 * @param config extra lines of zoo.cfg
 */
public record ServerLauncher(ServerVariant server, List<String> arguments, List<String> config) {
    private static final List<String> TUNING_FLAGS = List.of(
            "-XX:+UseParallelGC",
            "-Dzookeeper.commitProcessor.numWorkerThreads=0",
            "-Dzookeeper.commitProcessor.maxCommitBatchSize=100",
            "-Dzookeeper.nio.numWorkerThreads=0",
            "-Dzookeeper.nio.numSelectorThreads=1",
            "-Dzookeeper.digest.enabled=false",
            "-Dzookeeper.snapCount=1000000",
            "-Dzookeeper.globalOutstandingLimit=5000",
            "-Dzookeeper.maxResponseCacheSize=20000");

    public static ServerLauncher coord(Path jar, List<String> jvmFlags, List<String> config) {
        return new ServerLauncher(ServerVariant.COORD, concat(jvmFlags, "-jar", jar.toString(), "server"), config);
    }

    public static ServerLauncher defaultZooKeeper() {
        return createZooKeeperLauncher(ServerVariant.DEFAULT, List.of());
    }

    public static ServerLauncher tunedZooKeeper() {
        return createZooKeeperLauncher(ServerVariant.TUNED, TUNING_FLAGS);
    }

    /** Returns the command that runs the benchmark class {@code mainClass} with this server's JVM flags. */
    public List<String> buildJavaCommand(Class<?> mainClass, String... mainArguments) {
        Stream<String> flags = arguments.stream().takeWhile(flag -> !flag.equals("-cp") && !flag.equals("-jar"));
        List<String> javaCommand =
                Stream.concat(Stream.of(JvmProcess.getToolPath("java")), flags).toList();
        // coord.jar's manifest grants native access, without which coord uses NIO instead of epoll.
        return concat(
                concat(
                        javaCommand,
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        mainClass.getName()),
                mainArguments);
    }

    /** Runs a coord subcommand other than {@code server} and waits for it to exit. */
    public void runTool(Object... toolArguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(JvmProcess.getToolPath("java"), "-Xms1g", "-Xmx2g"));
        command.addAll(arguments.subList(0, arguments.size() - 1));
        Stream.of(toolArguments).map(Object::toString).forEach(command::add);
        JvmProcess.runCommand(command.toArray(String[]::new));
    }

    private static ServerLauncher createZooKeeperLauncher(ServerVariant server, List<String> jvmFlags) {
        String mainClass = "org.apache.zookeeper.server.quorum.QuorumPeerMain";
        return new ServerLauncher(
                server, concat(jvmFlags, "-cp", System.getProperty("java.class.path"), mainClass), List.of());
    }

    private static List<String> concat(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toList();
    }
}
