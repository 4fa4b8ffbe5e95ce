package io.coord.testkit.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;

/** Serializes and deserializes Jute records. */
public final class JuteRecords {
    private JuteRecords() {}

    /** Returns the concatenated serialized forms of {@code records}. */
    public static byte[] encode(Record... records) {
        var bytes = new ByteArrayOutputStream();
        var archive = BinaryOutputArchive.getArchive(bytes);
        try {
            for (Record record : records) {
                record.serialize(archive, "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Deserializes the start of {@code bytes} into {@code record}, and returns it. */
    public static <R extends Record> R decode(byte[] bytes, R record) {
        return read(new ByteArrayInputStream(bytes), record);
    }

    /** Deserializes the next bytes of the stream into {@code record}, and returns it. */
    public static <R extends Record> R read(ByteArrayInputStream bytes, R record) {
        InputArchive archive = BinaryInputArchive.getArchive(bytes);
        try {
            record.deserialize(archive, "");
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot deserialize " + record.getClass().getSimpleName(), e);
        }
        return record;
    }
}
