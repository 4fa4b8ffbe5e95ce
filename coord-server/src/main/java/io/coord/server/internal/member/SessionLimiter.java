package io.coord.server.internal.member;

import java.util.Map;

/**
 * Decides whether an address may open another session. The limit falls on the addresses that hold the most: when it is
 * reached, those that hold less than half the average still get sessions from a reserve.
 */
final class SessionLimiter {
    private static final int MIN_RESERVE = 64;
    private static final int RESERVE_DIVISOR = 4;

    private SessionLimiter() {}

    /**
     * Returns true if {@code address} may open a session.
     *
     * @param sessionCount the sessions that are open or being opened
     */
    static boolean admitsSession(
            int maxSessions, int sessionCount, Map<String, Integer> countsByAddress, String address) {
        if (sessionCount < maxSessions) {
            return true;
        }
        long addressCount = countsByAddress.getOrDefault(address, 0);
        long remainingReserve =
                (long) maxSessions + Math.max(MIN_RESERVE, maxSessions / RESERVE_DIVISOR) - sessionCount;
        // An address takes at most half of what is left, so that the reserve lasts for many.
        return !countsByAddress.isEmpty()
                && addressCount < remainingReserve
                && 2 * addressCount * countsByAddress.size() < sessionCount;
    }
}
