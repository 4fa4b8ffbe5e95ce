package io.coord.server.internal.config;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One typed setting. The instances are the constants of {@link Settings}.
 *
 * @param <T> the type of its value
 */
public final class Setting<T> {
    private final String key;
    private final T defaultValue;
    private final Function<String, T> parser;
    private final Kind kind;

    /** Determines how a value is parsed and displayed. */
    enum Kind {
        /** A number, a keyword or an address, which never contains {@code #}. */
        PLAIN,
        /** A file path, which may contain any character. */
        PATH,
        /** A value that is never displayed, and may contain any character. */
        SECRET,
        /** A list to which {@code key} and every {@code key.SUFFIX} append. */
        MULTI_VALUED
    }

    Setting(String key, T defaultValue, Function<String, T> parser, Kind kind) {
        this.key = key;
        this.defaultValue = defaultValue;
        this.parser = parser;
        this.kind = kind;
    }

    /** Returns the name in zoo.cfg, which is ZooKeeper's unless it starts with {@code coord.}. */
    public String getKey() {
        return key;
    }

    /** Returns the value that applies if none is configured. */
    public T getDefaultValue() {
        return defaultValue;
    }

    /** Returns whether the value must stay out of logs, messages and status pages. */
    public boolean isSecret() {
        return kind == Kind.SECRET;
    }

    boolean matchesKey(String candidateKey) {
        return candidateKey.equals(key) || (kind == Kind.MULTI_VALUED && candidateKey.startsWith(key + "."));
    }

    /**
     * Merges the values of two entries: concatenates them for a multi-valued setting, and otherwise returns
     * {@code nextValue}.
     */
    Object mergeValues(Object previousValue, Object nextValue) {
        return kind == Kind.MULTI_VALUED
                ? Stream.concat(((List<?>) previousValue).stream(), ((List<?>) nextValue).stream())
                        .toList()
                : nextValue;
    }

    Kind getKind() {
        return kind;
    }

    /**
     * Parses {@code text}, or throws an {@link IllegalArgumentException} that states the expected format and never
     * includes the text.
     */
    T parse(String text) {
        return parser.apply(text);
    }

    @Override
    public String toString() {
        return key;
    }
}
