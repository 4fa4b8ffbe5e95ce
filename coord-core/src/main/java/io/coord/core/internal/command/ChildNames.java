package io.coord.core.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The names of a node's children in wire format, in unspecified order.
 *
 * @param bytes each name as a big-endian int length followed by UTF-8 bytes; the array is shared, so do not modify it
 */
public record ChildNames(int count, byte[] bytes) {
    public List<String> toList() {
        List<String> names = new ArrayList<>(count);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        while (buffer.hasRemaining()) {
            byte[] name = new byte[buffer.getInt()];
            buffer.get(name);
            names.add(new String(name, UTF_8));
        }
        return names;
    }
}
