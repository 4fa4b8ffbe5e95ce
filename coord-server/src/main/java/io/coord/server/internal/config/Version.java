package io.coord.server.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The version of this build of coord. */
public final class Version {
    private static final List<String> LINES = readVersionFile();

    private Version() {}

    /** Returns the Maven version, such as {@code 1.2.0}. */
    public static String getVersion() {
        return LINES.getFirst();
    }

    /** Returns the time of the build, such as {@code 2027-01-02 15:04 UTC}. */
    public static String getBuildTime() {
        return LINES.get(1);
    }

    private static List<String> readVersionFile() {
        try (InputStream in = requireNonNull(Version.class.getResourceAsStream("version.txt"), "version.txt")) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
