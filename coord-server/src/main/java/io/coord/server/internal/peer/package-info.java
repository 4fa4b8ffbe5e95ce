/**
 * The transport between members: one TCP connection (a <em>link</em>) per pair, which carries opaque frames in both
 * directions. The entry point is {@link io.coord.server.internal.peer.PeerTransport}.
 *
 * <h2>Connection setup</h2>
 *
 * The member with the lower id always initiates the connection that becomes the link, so two connections never
 * compete. The member with the higher id sends a <em>connect request</em>: a short-lived connection that only asks the
 * peer to connect now. A connect request is unauthenticated, so it never closes a link; a link is replaced only when an
 * authenticated peer turns out to have lost it.
 *
 * <pre>
 * lower id                     higher id
 * InitiatorHello  -&gt;     &lt;-   AcceptorHello   sent concurrently: magic, version, ids, nonces
 * AuthResponse    -&gt;     &lt;-   AuthResponse    as the authenticators require
 *                        &lt;-   Accept          says whether the acceptor already has a link
 * AcceptAck       -&gt;                          unless both sides have one; frames follow
 * </pre>
 *
 * A <em>join</em> is another short-lived connection. After the Accept, the joiner sends its address and the seed its reply.
 *
 * <h2>Authentication</h2>
 *
 * A peer must pass every {@code PeerAuthenticator} that applies: the shared secret if one is configured, the
 * certificate's host if TLS host name verification is enabled, and a dial-back if neither applies. A join requires the secret or TLS. Only TLS protects
 * the confidentiality and integrity of frames against an attacker who can intercept traffic or listen at a member's
 * address.
 */
@NullMarked
package io.coord.server.internal.peer;

import org.jspecify.annotations.NullMarked;
