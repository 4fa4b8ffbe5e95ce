package io.coord.tenants.support;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The server that an ensemble runs. The two differ only in their command line. */
public enum ServerImplementation {
    COORD,
    ZOOKEEPER;

    /** Returns the server under test, which {@code -Dtenants.server} selects. */
    public static ServerImplementation fromSystemProperty() {
        return valueOf(System.getProperty("tenants.server", "coord").toUpperCase(Locale.ROOT));
    }

    List<String> buildCommand(List<String> jvmFlags, Path zooCfg) throws IOException {
        return switch (this) {
            case COORD ->
                JavaCommandBuilder.forCoord()
                        .addFlags(jvmFlags)
                        .buildCommand("io.coord.cli.Main", "server", zooCfg.toString());
            case ZOOKEEPER ->
                JavaCommandBuilder.forDistribution("zookeeper")
                        .addFlags(jvmFlags)
                        .buildCommand("org.apache.zookeeper.server.quorum.QuorumPeerMain", zooCfg.toString());
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
