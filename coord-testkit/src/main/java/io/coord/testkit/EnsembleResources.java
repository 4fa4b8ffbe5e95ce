package io.coord.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The temporary directory and the reserved ports of an ensemble. */
final class EnsembleResources implements Closeable {
    private final List<ReservedPort> reservedPorts = new ArrayList<>();
    private @Nullable Path tempDirectory;

    /** Reserves a peer port and returns its address as {@code host:port}. */
    String allocatePeerAddress() throws IOException {
        return reservePort().getAddress();
    }

    /** Sets {@code myid} in {@code settings}, and the data directory and client address unless already configured. */
    void applyMemberDefaults(int memberId, Properties settings) throws IOException {
        settings.setProperty("myid", String.valueOf(memberId));
        if (!settings.containsKey("dataDir")) {
            if (tempDirectory == null) {
                tempDirectory = Files.createTempDirectory("coord-ensemble");
            }
            settings.setProperty(
                    "dataDir", tempDirectory.resolve("member-" + memberId).toString());
        }
        settings.putIfAbsent("clientPortAddress", ReservedPort.HOST);
        if (settings.getProperty("clientPort", "0").equals("0")) {
            settings.setProperty("clientPort", String.valueOf(reservePort().getPort()));
        }
    }

    /** Allows servers to listen on the ports reserved so far. */
    void preparePortsForBind() throws IOException {
        for (ReservedPort port : reservedPorts) {
            port.prepareForBind();
        }
    }

    @Override
    public void close() throws IOException {
        for (ReservedPort port : reservedPorts) {
            port.close();
        }
        if (tempDirectory != null) {
            FileTrees.deleteRecursively(tempDirectory);
        }
    }

    private ReservedPort reservePort() throws IOException {
        ReservedPort port = new ReservedPort();
        reservedPorts.add(port);
        return port;
    }
}
