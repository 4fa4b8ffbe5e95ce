package io.coord.server.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Named.named;

import io.coord.server.CoordException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileParserTest {
    private static final String CANONICAL_CONFIG =
            "tickTime=2000\ndataDir=/var/lib/my data\nserver.1=a:2888:3888;2181\n";

    @TempDir
    Path directory;

    static Stream<Named<String>> provideSyntaxVariants() {
        return Stream.of(
                named("CRLF", CANONICAL_CONFIG.replace("\n", "\r\n")),
                named("CR", CANONICAL_CONFIG.replace("\n", "\r")),
                named("no final line terminator", CANONICAL_CONFIG.strip()),
                named("byte-order mark", "\uFEFF" + CANONICAL_CONFIG),
                named("byte-order mark before a comment", "\uFEFF# about\n" + CANONICAL_CONFIG),
                named("spaces", CANONICAL_CONFIG.replace("=", " \t= ").replace("\n", " \t\n  ")),
                named(
                        "no-break spaces",
                        CANONICAL_CONFIG.replace("=", "\u00a0=\u00a0").replace("\n", "\u00a0\n")),
                named("colons", CANONICAL_CONFIG.replace("=", ": ")),
                named("comments", "! one\n\n  # C:\\two\\\n" + CANONICAL_CONFIG),
                named(
                        "trailing comments",
                        CANONICAL_CONFIG.replace("2000", "2000 # ms").replace("2181", "2181\t#a\\b")),
                named("continued line", CANONICAL_CONFIG.replace(";", ";\\\n   ")),
                named("escapes", CANONICAL_CONFIG.replace(":", "\\:").replace("my ", "\\u006dy\\ ")));
    }

    @ParameterizedTest
    @MethodSource("provideSyntaxVariants")
    void parsesSyntaxVariantsToSameEntries(String text) throws IOException {
        assertThat(parseText(text))
                .extracting(ConfigEntry::key, ConfigEntry::text)
                .containsExactly(
                        tuple("tickTime", "2000"),
                        tuple("dataDir", "/var/lib/my data"),
                        tuple("server.1", "a:2888:3888;2181"));
    }

    @Test
    void parsesOutputOfPropertiesStore() throws IOException {
        String path = "C:\\donn\u00e9es\\\u6570\u636e #1";
        Properties properties = new Properties();
        properties.setProperty("dataDir", path);
        try (OutputStream out = Files.newOutputStream(getConfigFile())) {
            properties.store(out, "caf\u00e9");
        }
        assertThat(ConfigFileParser.readEntries(getConfigFile()))
                .extracting(ConfigEntry::text)
                .containsExactly(path);
    }

    @Test
    void decodesNonAsciiCharactersAsUtf8() throws IOException {
        assertThat(parseText("dataDir=/donn\u00e9es"))
                .extracting(ConfigEntry::text)
                .containsExactly("/donn\u00e9es");
    }

    @Test
    void rejectsValuesThatAreNotUtf8() throws IOException {
        for (Charset charset : List.of(ISO_8859_1, UTF_16, UTF_16LE)) {
            Files.writeString(getConfigFile(), "# caf\u00e9\ndataDir=/donn\u00e9es\n", charset);
            assertThatThrownBy(() -> ConfigFileParser.readEntries(getConfigFile()))
                    .hasMessageContaining("save the file as UTF-8");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"C:\\temp\\new", "C:\\users\\me", "\\\\host\\share", "D:\\", "C:\\\\zk\\data"})
    void rejectsWindowsPathWithUnescapedBackslash(String path) {
        assertThatThrownBy(() -> parseText("tickTime=1\ndataDir=" + path + "\nclientPort=2181\n"))
                .isInstanceOf(CoordException.class)
                .hasMessageContainingAll("zoo.cfg line 2", "backslash");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/data # here", "/data ; here", "/data // here"})
    void rejectsPathWithPossibleTrailingComment(String path) {
        assertThatThrownBy(() -> parseText("dataDir=" + path)).hasMessageContainingAll("line 1", "dataDir", "comment");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"/data\"", "'/data'", "~/data", "$HOME/data", "/srv/${name}"})
    void rejectsPathWithShellSyntax(String path) {
        assertThatThrownBy(() -> parseText("dataDir=" + path)).hasMessageContaining("use a literal path");
    }

    @Test
    void reportsPathOfMissingFile() {
        assertThatThrownBy(() -> ConfigFileParser.readEntries(getConfigFile()))
                .hasMessage("cannot read " + getConfigFile() + ": no such file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "2\n", "2\r\n", " 2 \n\n", "\uFEFF2", "\n02", "# id\n2 # b"})
    void parsesMyIdIgnoringWhitespaceAndComments(String text) throws IOException {
        assertThat(ConfigFileParser.readMyId(Files.writeString(getConfigFile(), text)))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "two", "256", "-1", "1\n2\n", "myid=1"})
    void rejectsMyIdThatIsNotOneIntegerInRange(String text) throws IOException {
        Files.writeString(getConfigFile(), text);
        assertThatThrownBy(() -> ConfigFileParser.readMyId(getConfigFile()))
                .hasMessageContainingAll(getConfigFile().toString(), "0 to 255");
    }

    private List<ConfigEntry> parseText(String text) throws IOException {
        return ConfigFileParser.readEntries(Files.writeString(getConfigFile(), text));
    }

    private Path getConfigFile() {
        return directory.resolve("zoo.cfg");
    }
}
