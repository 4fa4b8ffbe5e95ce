package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Encodes the bytes that a client sends. */
final class RequestBytes {
    static final byte[] CONNECT_REQUEST = encodeFrame(0, 0L, 30_000, 0L, "0123456789abcdef");
    static final byte[] OPEN_ACL = encodeFields(1, 31, "world", "anyone");

    private RequestBytes() {}

    static byte[] encodeFrame(Object... values) {
        byte[] content = encodeFields(values);
        return encodeFields(content.length, content);
    }

    /** Encodes {@code values} as Jute does. A byte array is copied verbatim, without a length. */
    static byte[] encodeFields(Object... values) {
        ByteBuf out = Unpooled.buffer();
        for (Object value : values) {
            switch (value) {
                case String text -> out.writeInt(text.length()).writeCharSequence(text, UTF_8);
                case Integer number -> out.writeInt(number);
                case Long number -> out.writeLong(number);
                case Boolean flag -> out.writeBoolean(flag);
                default -> out.writeBytes((byte[]) value);
            }
        }
        return ByteBufUtil.getBytes(out);
    }
}
