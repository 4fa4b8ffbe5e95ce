package io.coord.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySpaceTest {
    @Test
    void substitutesKeyDigitsIntoPattern() {
        assertThat(KeySpace.of("/t###/p##/state", 2_000).getPath(1234)).isEqualTo("/t012/p34/state");
    }

    @Test
    void widensPatternWithTooFewDigits() {
        assertThat(KeySpace.of("/a#/b#", 100).getPattern()).isEqualTo("/a#/b#");
        assertThat(KeySpace.of("/a#/b#", 101).getPattern()).isEqualTo("/a##/b#");
    }

    @Test
    void levelsContainExactlyTheRequiredAncestors() {
        KeySpace keys = KeySpace.of("/top/t#/p##/state", 201);

        assertThat(keys.getLevels())
                .map(level -> level.getPath(level.getKeyCount() - 1))
                .containsExactly("/top", "/top/t2", "/top/t2/p00", "/top/t2/p00/state");
        assertThat(keys.getNodeCount()).isEqualTo(1 + 3 + 201 + 201);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "relative#", "/trailing#/", "/a//b#", "/../#", "/no-digits"})
    void rejectsInvalidPattern(String pattern) {
        assertThatIllegalArgumentException().isThrownBy(() -> KeySpace.of(pattern, 2));
    }
}
