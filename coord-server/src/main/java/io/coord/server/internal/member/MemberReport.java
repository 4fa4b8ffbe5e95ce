package io.coord.server.internal.member;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a member tells the leader outside the log: how much state it can hold, and which sessions are alive.
 *
 * @param maxStateBytes the member's {@code coord.maxStateBytes}
 */
record MemberReport(int memberId, long maxStateBytes, List<Touch> touches) {
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;
    private static final int TOUCH_BYTES = Long.BYTES + Integer.BYTES;

    /** Restarts the timer of a session as if that had happened {@code ageMillis} ago. */
    record Touch(long sessionId, int ageMillis) {}

    static MemberReport decode(byte[] payload) {
        ByteBuffer in = ByteBuffer.wrap(payload);
        int memberId = in.getInt();
        long maxStateBytes = in.getLong();
        List<Touch> touches = new ArrayList<>(in.remaining() / TOUCH_BYTES);
        while (in.hasRemaining()) {
            touches.add(new Touch(in.getLong(), in.getInt()));
        }
        return new MemberReport(memberId, maxStateBytes, touches);
    }

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + touches.size() * TOUCH_BYTES);
        out.putInt(memberId).putLong(maxStateBytes);
        touches.forEach(touch -> out.putLong(touch.sessionId()).putInt(touch.ageMillis()));
        return out.array();
    }
}
