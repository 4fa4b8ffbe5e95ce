package io.coord.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CoordExceptionTest {
    @Test
    void replacesEachRunOfControlCharactersWithOneSpace() {
        assertThat(new CoordException("a\r\n\tb\u2028c")).hasMessage("a b c");
    }
}
