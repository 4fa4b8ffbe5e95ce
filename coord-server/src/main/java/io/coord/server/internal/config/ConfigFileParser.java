package io.coord.server.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordException;
import io.coord.server.internal.config.Setting.Kind;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses zoo.cfg, the dynamic configuration file and myid. The first two are Java properties files in UTF-8. A line is
 * rejected if that format would silently change its meaning, as in {@code C:\temp}, where {@code \t} becomes a tab.
 */
final class ConfigFileParser {
    private static final Pattern SURROUNDING_WHITESPACE = Pattern.compile("^[\\h\\s\\uFEFF]+|[\\h\\s\\uFEFF]+$");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\h+#");
    private static final Pattern POSSIBLE_COMMENT = Pattern.compile("\\h(#|;|//)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\:=#!; ]|u\\p{XDigit}{4})");
    private static final Pattern SHELL_SYNTAX = Pattern.compile("^[\"'\u201c\u2018~$]|\\$\\{");

    private ConfigFileParser() {}

    /** Returns the entries in the file's order, duplicates included. */
    static List<ConfigEntry> readEntries(Path file) {
        List<String> lines = readLines(file);
        List<ConfigEntry> entries = new ArrayList<>();
        int nextIndex = 0;
        while (nextIndex < lines.size()) {
            String line = lines.get(nextIndex++);
            String origin = file + " line " + nextIndex;
            if (isBlankOrComment(line)) {
                continue;
            }
            while (maskEscapes(line).endsWith("\\")
                    && nextIndex < lines.size()
                    && isContinuationLine(lines.get(nextIndex))) {
                line = line.substring(0, line.length() - 1) + lines.get(nextIndex++);
            }
            entries.add(parseEntry(line, origin));
        }
        return entries;
    }

    static int readMyId(Path file) {
        List<String> lines = new ArrayList<>();
        for (String line : readLines(file)) {
            if (!isBlankOrComment(line)) {
                requireUtf8(line, file.toString());
                lines.add(stripTrailingComment(line));
            }
        }
        return new ConfigEntry("the id", String.join("\n", lines), file.toString()).parse(MemberAddress::parseId);
    }

    static String trimWhitespace(String text) {
        return SURROUNDING_WHITESPACE.matcher(text).replaceAll("");
    }

    private static List<String> readLines(Path file) {
        try {
            // Undecodable bytes become U+FFFD, which is ignored in a comment and rejected anywhere else.
            return new String(Files.readAllBytes(file), UTF_8)
                    .lines()
                    .map(ConfigFileParser::trimWhitespace)
                    .toList();
        } catch (NoSuchFileException e) {
            throw new CoordException("cannot read " + file + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new CoordException("cannot read " + file + ": permission denied", e);
        } catch (IOException e) {
            throw new CoordException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static ConfigEntry parseEntry(String line, String origin) {
        requireUtf8(line, origin);
        ConfigEntry entry = parseProperty(stripTrailingComment(line), origin);
        Kind kind = Settings.findByKey(entry.key()).map(Setting::getKind).orElse(Kind.PLAIN);
        if ((kind == Kind.PATH || kind == Kind.SECRET)
                && POSSIBLE_COMMENT.matcher(line).find()) {
            throw entry.createException(
                    "ends in what looks like a comment, which ZooKeeper would read as part of the value;"
                            + " move the comment to a separate line, or escape it as \\# or \\; to keep it");
        }
        if (kind == Kind.PATH && SHELL_SYNTAX.matcher(entry.text()).find()) {
            throw entry.createException(
                    "contains quotes, ~ or a variable, which are not expanded in this file; use a literal path");
        }
        return entry;
    }

    private static ConfigEntry parseProperty(String line, String origin) {
        if (maskEscapes(line).contains("\\")) {
            throw new CoordException(
                    origin + ": a single backslash is an escape character in this file; use / or \\\\ instead");
        }
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String key = properties.stringPropertyNames().iterator().next();
        return new ConfigEntry(trimWhitespace(key), trimWhitespace(properties.getProperty(key)), origin);
    }

    private static void requireUtf8(String line, String origin) {
        if (line.indexOf('\uFFFD') >= 0 || line.indexOf('\0') >= 0) {
            throw new CoordException(origin + ": invalid UTF-8 text; save the file as UTF-8");
        }
    }

    private static boolean isBlankOrComment(String line) {
        return line.isEmpty() || line.startsWith("#") || line.startsWith("!");
    }

    /**
     * Excludes lines that contain a setting, so that a trailing backslash in a Windows path does not consume the next
     * one.
     */
    private static boolean isContinuationLine(String nextLine) {
        return !isBlankOrComment(nextLine) && !nextLine.contains("=");
    }

    private static String stripTrailingComment(String line) {
        Matcher comment = TRAILING_COMMENT.matcher(line);
        return comment.find() ? line.substring(0, comment.start()) : line;
    }

    private static String maskEscapes(String line) {
        return ESCAPE.matcher(line).replaceAll("_");
    }
}
