package io.coord.server.internal.config;

import io.coord.server.CoordException;
import io.coord.server.internal.text.TextEscaper;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * A key and its unparsed value.
 *
 * @param origin where the entry is defined, such as a file and line; empty if it was set in code
 */
public record ConfigEntry(String key, String text, String origin) {
    /** Returns {@code text} as an absolute path, or throws a {@link CoordException} if it is not a valid path. */
    public Path toPath() {
        return parse(ValueParsers::parsePath);
    }

    /**
     * Parses {@code text}. The error message includes the origin, the key and, unless the setting is secret, the text.
     */
    <T> T parse(Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            boolean secret = Settings.findByKey(key).filter(Setting::isSecret).isPresent();
            throw createException(
                    (secret ? "" : "is '" + TextEscaper.escapeNonPrintable(text) + "', but ") + e.getMessage());
        }
    }

    CoordException createException(String problem) {
        return new CoordException(
                (origin.isEmpty() ? "" : origin + ": ") + TextEscaper.escapeNonPrintable(key) + " " + problem);
    }

    /** Omits {@code text}, which may be a secret. */
    @Override
    public String toString() {
        return TextEscaper.escapeNonPrintable(origin.isEmpty() ? key : key + " (" + origin + ")");
    }
}
