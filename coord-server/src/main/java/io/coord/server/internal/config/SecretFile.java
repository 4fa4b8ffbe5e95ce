package io.coord.server.internal.config;

import io.coord.server.CoordException;
import io.coord.server.internal.text.TextEscaper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** A file that a setting refers to, and whose content must never be logged or displayed. */
public record SecretFile(Setting<?> setting, Path path) {
    /** Returns the file, or empty if {@code setting} is not set. */
    public static Optional<SecretFile> of(ServerConfig config, Setting<Optional<Path>> setting) {
        return config.get(setting).map(path -> new SecretFile(setting, path));
    }

    /** Reads the file, or throws a {@link CoordException}. */
    public byte[] readBytes() {
        try {
            return Files.readAllBytes(path);
        } catch (NoSuchFileException e) {
            throw createException("does not exist");
        } catch (AccessDeniedException e) {
            throw createException("cannot be read: permission denied");
        } catch (IOException e) {
            throw createException("cannot be read: " + e.getMessage());
        }
    }

    /** Reads the file as UTF-8 text, without a trailing line terminator. */
    public String readText() {
        return new String(readBytes(), StandardCharsets.UTF_8).replaceFirst("\r?\n\\z", "");
    }

    /** Returns an exception that names the setting and the file. */
    public CoordException createException(String problem) {
        return new CoordException(TextEscaper.escapeNonPrintable(this + " " + problem));
    }

    @Override
    public String toString() {
        return setting + " (" + path + ")";
    }
}
