package io.coord.tenants.support;

import static io.coord.tenants.support.Testbed.HOST;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception;
import org.jspecify.annotations.Nullable;

/** One member's port and files, on which either server implementation can run. */
final class TenantEnsembleMember {
    private final Testbed testbed;
    private final String name;
    private final int port;
    private final Path zooCfg;
    private final List<String> jvmFlags;
    private @Nullable ChildProcess process;

    TenantEnsembleMember(Testbed testbed, int id, List<String> sharedSettings, List<String> jvmFlags)
            throws IOException {
        this.testbed = testbed;
        this.jvmFlags = jvmFlags;
        name = "member-" + id;
        port = testbed.reservePort();
        Path directory = testbed.getOrCreateDirectory(name);
        Files.writeString(directory.resolve("myid"), id + "\n");
        List<String> settings = new ArrayList<>(sharedSettings);
        settings.addAll(List.of("dataDir=" + directory, "clientPortAddress=" + HOST, "clientPort=" + port));
        zooCfg = Files.write(directory.resolve("zoo.cfg"), settings);
    }

    void start(ServerImplementation server) throws IOException {
        process = testbed.createProcess(name, server.buildCommand(jvmFlags, zooCfg));
        process.start();
    }

    void kill() {
        Objects.requireNonNull(process).kill();
    }

    String getClientAddress() {
        return HOST + ":" + port;
    }

    boolean isLeader() {
        return fetchSrvrResponse().contains("Mode: leader");
    }

    boolean isFollower() {
        return fetchSrvrResponse().contains("Mode: follower");
    }

    private String fetchSrvrResponse() {
        try {
            return FourLetterWordMain.send4LetterWord(HOST, port, "srvr");
        } catch (IOException | X509Exception unreachable) {
            return "";
        }
    }
}
