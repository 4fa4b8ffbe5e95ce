package io.coord.core.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodePathTest {
    @Test
    void acceptsOnlyCharactersOutsideForbiddenRanges() {
        for (int codePoint = 0; codePoint <= 0x10400; codePoint++) {
            boolean forbidden = codePoint <= 0x1F
                    || (codePoint >= 0x7F && codePoint <= 0x9F)
                    || (codePoint >= 0xD800 && codePoint <= 0xF8FF)
                    || codePoint >= 0xFFF0;
            boolean encodable = codePoint > 0xFFFF || !Character.isSurrogate((char) codePoint);
            if (encodable
                    && NodePath.of("/a" + Character.toString(codePoint) + "b").isValid() == forbidden) {
                throw new AssertionError(
                        "expected isValid() == " + !forbidden + " for U+" + Integer.toHexString(codePoint));
            }
        }
        assertThat(NodePath.of("/.../.a/a.").isValid()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"2f80", "2fc3", "2fc341", "2fc1a1", "2fe08280", "2fe4b8", "2feda080", "2fff"})
    void rejectsMalformedUtf8(String hex) {
        assertThat(NodePath.of(HexFormat.of().parseHex(hex)).isValid()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 42, Integer.MAX_VALUE, Integer.MIN_VALUE, -1_000_000_000, -999_999_999, -1})
    void padsSequenceNumberToTenCharacters(int sequence) {
        assertThat(NodePath.of("/n").withSequence(sequence))
                .hasToString(String.format(Locale.ROOT, "/n%010d", sequence));
    }
}
