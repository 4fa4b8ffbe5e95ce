package io.coord.core.internal.quota;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** The {@code key=number} pairs of a limits or stats node. Clients can write these nodes, so they may be malformed. */
final class QuotaValues {
    /** The value of a missing or malformed key. As a limit, it means unlimited. */
    static final long UNSET = -1;

    /** Several times the longest well-formed text. Bounds the parsing cost that every write under a quota incurs. */
    private static final int MAX_DATA_BYTES = 1024;

    private final String text;

    QuotaValues(byte @Nullable [] data) {
        text = data == null || data.length > MAX_DATA_BYTES ? "" : new String(data, ISO_8859_1);
    }

    static byte[] formatUsage(long count, long bytes) {
        return ("count=" + count + ",bytes=" + bytes).getBytes(ISO_8859_1);
    }

    long getCount() {
        return parseValue("count=");
    }

    long getBytes() {
        return parseValue("bytes=");
    }

    long getCountHardLimit() {
        return parseValue("countHardLimit=");
    }

    long getByteHardLimit() {
        return parseValue("byteHardLimit=");
    }

    private long parseValue(String key) {
        int keyIndex = text.indexOf(key);
        if (keyIndex < 0) {
            return UNSET;
        }
        int valueStart = keyIndex + key.length();
        int valueEnd = valueStart;
        while (valueEnd < text.length() && ",;=".indexOf(text.charAt(valueEnd)) < 0) {
            valueEnd++;
        }
        try {
            return Long.parseLong(text, valueStart, valueEnd, 10);
        } catch (NumberFormatException _) {
            return UNSET;
        }
    }
}
