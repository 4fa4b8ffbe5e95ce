package io.coord.server.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextEscaperTest {
    @Test
    void escapeNonPrintableEscapesControlAndInvisibleCharactersOnce() {
        String escaped = TextEscaper.escapeNonPrintable("a\r\n\t\u001b\u00a0\u200b\u2028b");

        assertThat(escaped).isEqualTo("a\\u000d\\u000a\\u0009\\u001b\\u00a0\\u200b\\u2028b");
        assertThat(TextEscaper.escapeNonPrintable(escaped)).isEqualTo(escaped);
    }

    @Test
    void escapeNonPrintableKeepsPrintableText() {
        String text = "/größe \"節点\" C:\\data 😀";

        assertThat(TextEscaper.escapeNonPrintable(text)).isEqualTo(text);
    }

    @Test
    void truncateAndEscapeLimitsInputLength() {
        assertThat(TextEscaper.truncateAndEscape("a\r\nb" + "c".repeat(10_000), 5))
                .isEqualTo("a\\u000d\\u000abc");
        assertThat(TextEscaper.truncateAndEscape("abc", 5)).isEqualTo("abc");
    }

    @Test
    void escapeBytesKeepsOnlyPrintableAscii() {
        assertThat(TextEscaper.escapeBytes("a \"\\\nö".getBytes(UTF_8))).isEqualTo("a \\\"\\\\\\x0a\\xc3\\xb6");
    }
}
