package io.coord.server.internal.text;

import java.util.HexFormat;

/** Keeps untrusted text on one line, so that it cannot inject a log line, an audit field or a terminal command. */
public final class TextEscaper {
    private static final HexFormat HEX = HexFormat.of();

    private TextEscaper() {}

    /**
     * Replaces control and invisible characters with Java's Unicode escapes, and keeps the letters of every script.
     * Idempotent, because backslashes are not escaped. The audit log's format depends on the output.
     */
    public static String escapeNonPrintable(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isNonPrintable(c)) {
                escaped.append("\\u").append(HEX.toHexDigits(c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** Applies {@link #escapeNonPrintable} to the first {@code maxLength} characters of {@code text}. */
    public static String truncateAndEscape(String text, int maxLength) {
        return escapeNonPrintable(text.substring(0, Math.min(text.length(), maxLength)));
    }

    /** Escapes everything but printable ASCII, so that the output is lossless and independent of the locale. */
    public static String escapeBytes(byte[] bytes) {
        StringBuilder escaped = new StringBuilder(bytes.length);
        for (byte b : bytes) {
            if (b == '"' || b == '\\') {
                escaped.append('\\').append((char) b);
            } else if (b >= ' ' && b <= '~') {
                escaped.append((char) b);
            } else {
                escaped.append("\\x").append(HEX.toHexDigits(b));
            }
        }
        return escaped.toString();
    }

    private static boolean isNonPrintable(char c) {
        return Character.isISOControl(c)
                || Character.getType(c) == Character.FORMAT
                || (c != ' ' && Character.isSpaceChar(c));
    }
}
