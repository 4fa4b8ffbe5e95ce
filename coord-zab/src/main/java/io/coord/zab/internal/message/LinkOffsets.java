package io.coord.zab.internal.message;

/**
 * The flow control state of one end of a link. Both values count the bytes of entries and snapshots, and are cumulative, so
 * losing a message is harmless.
 *
 * @param sentBytes the total that this end has sent, including the message that carries the value
 * @param receivedBytes the highest {@code sentBytes} that this end has received
 */
public record LinkOffsets(long sentBytes, long receivedBytes) {
    /** The offsets on a link of version 1, which has no flow control. */
    public static final LinkOffsets NONE = new LinkOffsets(0, 0);
}
