package io.coord.server.internal.peer;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.membership.JoinReply;

/**
 * Receives link events and frames. Its methods are called on the transport's event loop, never from inside a method of
 * {@link PeerTransport}, and never after the transport is closed. For each peer, {@code onLinkUp} and
 * {@code onLinkDown} alternate, and frames arrive only between the two.
 */
public interface PeerListener {
    /**
     * Called when a link is established. Frames sent from now on arrive in order and without gaps until it goes down.
     *
     * @param version the highest protocol version that both members speak
     */
    void onLinkUp(int peerId, int version);

    /** Called when a link has closed. The last frames sent on it may have been lost. */
    void onLinkDown(int peerId);

    /** Called when bytes have arrived that do not complete a frame yet. */
    default void onPartialFrame(int peerId) {}

    /** Called for each received frame. The listener takes ownership of {@code frame}. */
    void onFrameReceived(int peerId, byte[] frame);

    /** Answers a member that has proved the peer credentials, and asks to be admitted with the address {@code joiner}. */
    default JoinReply onJoinRequest(MemberAddress joiner) {
        return new JoinReply.Refused("it admits no joiners");
    }

    /** Called when an unauthenticated peer tries to link with this member's id, while there are no peers. */
    default void onPeerAttemptWhileOutOfService() {}
}
