package io.coord.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading a node's data.
 *
 * @param data a copy that the caller may modify; empty if a ZooKeeper client stored null
 * @param stat the node's metadata, read atomically with the data
 */
public record NodeData(byte[] data, Stat stat) {
    private static final int MAX_SHOWN_BYTES = 64;

    /** Returns whether {@code other} has the same bytes and metadata. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodeData that && Arrays.equals(data, that.data) && stat.equals(that.stat);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(data) + stat.hashCode();
    }

    /** Returns the metadata and the first bytes of the data: as text if they are printable, and otherwise in hex. */
    @Override
    public String toString() {
        int shownLength = Math.min(data.length, MAX_SHOWN_BYTES);
        String text = new String(data, 0, shownLength, UTF_8);
        boolean printable = text.matches("[^\\p{C}\\p{Zl}\\p{Zp}\\uFFFD]*");
        return "NodeData[data="
                + (printable ? '"' + text + '"' : "0x" + HexFormat.of().formatHex(data, 0, shownLength))
                + (shownLength < data.length ? "... (" + data.length + " bytes)" : "") + ", stat=" + stat + "]";
    }
}
