/**
 * The ensemble's membership, which changes by {@code reconfig} or by edits to the members' static configs. This package
 * has no thread, socket or clock. {@link io.coord.server.internal.membership.EntryApplier} applies log entries deterministically, on a member and in an offline replay. On a member, {@link io.coord.server.internal.membership.MembershipManager} reacts to the results.
 *
 * <pre>
 * reconfig -&gt; log -&gt; validated on every member -&gt; pending -&gt; the leader changes the membership -&gt; reply
 *                                                         -&gt; the leader logs a rejection        -&gt; reply
 * </pre>
 */
@NullMarked
package io.coord.server.internal.membership;

import org.jspecify.annotations.NullMarked;
