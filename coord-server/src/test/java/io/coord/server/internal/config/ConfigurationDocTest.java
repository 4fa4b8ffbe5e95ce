package io.coord.server.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigurationDocTest {
    private final List<String> lines = Files.readAllLines(Path.of("..", "docs", "configuration.md"));

    ConfigurationDocTest() throws IOException {}

    @Test
    void documentsEverySetting() {
        assertThat(Settings.getAll())
                .allSatisfy(setting -> assertThat(lines)
                        .anyMatch(line ->
                                line.startsWith("| `" + setting.getKey().replace("ssl.quorum.", "ssl.") + "` |")));
    }

    @Test
    void documentsEveryUnsupportedKeyWithReason() {
        for (UnsupportedKeys.KeyRule rule : UnsupportedKeys.RULES) {
            assertThat(lines).contains("| `" + String.join("`, `", rule.patterns()) + "` | " + rule.reason() + " |");
        }
    }
}
