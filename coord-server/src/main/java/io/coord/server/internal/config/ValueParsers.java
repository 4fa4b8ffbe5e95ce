package io.coord.server.internal.config;

import io.coord.server.ClientCertificates;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Parses setting values. Invalid text causes an {@link IllegalArgumentException} that states the expected format. */
final class ValueParsers {
    static final Set<String> FOUR_LETTER_COMMANDS = Set.of(
            "conf", "cons", "crst", "dirs", "dump", "envi", "gtmk", "hash", "isro", "mntr", "ruok", "srst", "srvr",
            "stat", "stmk", "wchc", "wchp", "wchs");

    private static final int DEFAULT_PEER_PORT = 2888;
    private static final List<String> BINARY_UNITS = List.of("kib", "mib", "gib");

    private ValueParsers() {}

    static long parseLong(String text, long min, long max) {
        try {
            long value = Long.parseLong(text);
            if (value >= min && value <= max) {
                return value;
            }
        } catch (NumberFormatException e) {
            throw createRangeException("an integer", min, max);
        }
        throw createRangeException("an integer", min, max);
    }

    /** Parses decimal or {@code 0x} hexadecimal digits, with an optional binary unit. */
    static long parseByteSize(String text, long min, long max) {
        String digits = text.toLowerCase(Locale.ROOT);
        int unitIndex = digits.length() > 3 ? BINARY_UNITS.indexOf(digits.substring(digits.length() - 3)) : -1;
        if (unitIndex >= 0) {
            digits = digits.substring(0, digits.length() - 3).strip();
        }
        String expected = "a number of bytes (such as 1048576, 0x100000 or 1MiB)";
        try {
            long count = digits.startsWith("0x") ? Long.parseLong(digits.substring(2), 16) : Long.parseLong(digits);
            long value = Math.multiplyExact(count, 1L << (10 * (unitIndex + 1)));
            if (value >= min && value <= max) {
                return value;
            }
        } catch (NumberFormatException | ArithmeticException e) {
            throw createRangeException(expected, min, max);
        }
        throw createRangeException(expected, min, max);
    }

    static int parseTimeoutOrDefault(String text) {
        int millis = (int) parseLong(text, -1, Integer.MAX_VALUE);
        if (millis == 0) {
            throw new IllegalArgumentException("must be greater than 0, or -1 for the default");
        }
        return millis;
    }

    static boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException("must be true or false");
        };
    }

    /**
     * Parses a setting that can disable a safety feature. ZooKeeper recognizes one exact value for that and ignores
     * synonyms. Honoring a synonym would make an existing file less safe, and ignoring it would hide a mistake, so it
     * is rejected.
     */
    static boolean parseSafetySwitch(String text, boolean safeValue) {
        boolean value = switch (text.toLowerCase(Locale.ROOT)) {
            case "yes", "true" -> true;
            case "no", "false" -> false;
            default -> throw new IllegalArgumentException("must be yes or no");
        };
        String exactValue = value ? "yes" : "no";
        if (value != safeValue && !text.equals(exactValue)) {
            throw new IllegalArgumentException("disables a safety feature, so it must be exactly '" + exactValue
                    + "'; ZooKeeper ignores other spellings");
        }
        return value;
    }

    static Path parsePath(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("must be a path");
        }
        try {
            return Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(
                    "must be a path that this JVM can encode (non-ASCII characters require a UTF-8 locale): "
                            + e.getReason(),
                    e);
        }
    }

    static Set<String> parseCommandWhitelist(String text) {
        Set<String> commands = new TreeSet<>(Set.of("srvr"));
        for (String command : text.split("[,\\s]+", -1)) {
            if (command.equals("*")) {
                commands.addAll(FOUR_LETTER_COMMANDS);
            } else if (!command.isEmpty()) {
                commands.add(command);
            }
        }
        return Collections.unmodifiableSet(commands);
    }

    /** Parses the JAAS file location, which may be a {@code file:} URL and may begin with a second {@code =}. */
    static Path parseJaasPath(String text) {
        String location = text.startsWith("=") ? text.substring(1) : text;
        return location.startsWith("file:/")
                ? Path.of(URI.create(location))
                : parsePath(location.replaceFirst("^file:", ""));
    }

    static List<String> parseCommaList(String text) {
        return Stream.of(text.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    static List<InetSocketAddress> parseSeeds(String text) {
        return parseCommaList(text).stream()
                .map(seed -> HostPortParser.parseRemoteAddress(seed, DEFAULT_PEER_PORT))
                .distinct()
                .toList();
    }

    static String parseUrlPath(String text) {
        if (!text.matches("(/[\\w.-]+)+/?")) {
            throw new IllegalArgumentException("must be a path such as /commands");
        }
        return text.replaceFirst("/$", "");
    }

    static String parseToken(String text) {
        if (!text.matches("\\p{Graph}{16,}")) {
            throw new IllegalArgumentException("must have at least 16 ASCII characters, and no space");
        }
        return text;
    }

    static boolean isPrometheusProvider(String text) {
        if (!text.matches("org\\.apache\\.zookeeper\\.metrics\\.[\\w.]*(Prometheus|Default|Null)MetricsProvider")) {
            throw new IllegalArgumentException(
                    "must be one of ZooKeeper's built-in providers; coord does not load provider classes");
        }
        return text.endsWith("PrometheusMetricsProvider");
    }

    static String requireNonEmpty(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("must not be empty");
        }
        return text;
    }

    static ClientCertificates parseClientCertificates(String text) {
        return Stream.of(ClientCertificates.values())
                .filter(mode -> mode.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("must be need, want or none"));
    }

    static String parseDigestAlgorithm(String text) {
        getDigestLength(text);
        return text;
    }

    static int getDigestLength(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm).getDigestLength();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalArgumentException(
                    "must be a digest algorithm that this JVM supports, such as SHA1 or SHA-256", e);
        }
    }

    static String parseUserAndDigest(String text) {
        if (!text.matches("[^:]+:[^:\\s]+")) {
            throw new IllegalArgumentException("must be user:hash, where hash is the Base64 digest of user:password");
        }
        return text;
    }

    private static IllegalArgumentException createRangeException(String expected, long min, long max) {
        String range = max == Long.MAX_VALUE ? " of at least " + min : " from " + min + " to " + max;
        return new IllegalArgumentException("must be " + expected + range);
    }
}
