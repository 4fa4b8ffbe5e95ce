package io.coord.server.internal.simulation;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.log.Zxid;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** The expected membership, given the reconfig requests that clients sent and the order of the committed log. */
final class ModelMembership {
    private record PendingReconfigRequest(
            long zxid, ConnectionChecker connection, int writeIndex, Map<Integer, Boolean> observerFlags) {}

    /** Whether each member is an observer, by id. */
    private Map<Integer, Boolean> observerFlags;

    private Membership committedMembership;
    private long version = 1L << 32;
    private PendingReconfigRequest pendingReconfig;

    ModelMembership(EnsembleTopology topology) {
        observerFlags = topology.getObserverFlags();
    }

    Map<Integer, Boolean> getObserverFlags() {
        return observerFlags;
    }

    long getVoterCount() {
        return observerFlags.values().stream().filter(isObserver -> !isObserver).count();
    }

    long getVersion() {
        return version;
    }

    /** Returns true if no reconfig is pending and the log has every member's address. */
    boolean isStable() {
        return pendingReconfig == null
                && committedMembership != null
                && (observerFlags.size() == 1
                        || !committedMembership.addresses().containsValue(""));
    }

    void requireNoPendingReconfig(ConnectionChecker connection) {
        Check.SESSION_ORDER.require(
                pendingReconfig == null || pendingReconfig.connection() != connection,
                () -> "a write of " + connection + " was applied before its earlier reconfig completed");
    }

    /** Returns the expected reply to {@code request}, or null if a later entry determines it. */
    ReplyContent applyReconfig(
            SimulatedRequest.Reconfig request, long zxid, ConnectionChecker connection, int writeIndex) {
        if (pendingReconfig != null) {
            return ReplyContent.ofError(ReplyContent.RECONFIG_IN_PROGRESS);
        }
        if (request.version() != SimulatedRequest.ANY_VERSION && request.version() != version) {
            return ReplyContent.ofError(ReplyContent.BAD_VERSION);
        }
        Map<Integer, Boolean> newObserverFlags = new TreeMap<>(observerFlags);
        newObserverFlags.keySet().removeAll(request.leaving());
        newObserverFlags.putAll(request.joining());
        if (!newObserverFlags.containsValue(false)) {
            return ReplyContent.ofError(ReplyContent.BAD_ARGUMENTS);
        }
        pendingReconfig = new PendingReconfigRequest(zxid, connection, writeIndex, newObserverFlags);
        return null;
    }

    void onReconfigRejected(long zxid) {
        Check.MEMBERSHIP.require(
                pendingReconfig != null,
                () -> "a leader rejected a reconfig at " + Zxid.toString(zxid) + ", but none is pending");
        completeReconfig(zxid, ReplyContent.ofError(ReplyContent.NEW_CONFIG_NO_QUORUM));
    }

    /**
     * Checks that {@code membership} either results from the pending reconfig, or only adds addresses to the previous
     * one.
     */
    void onMembershipCommitted(long zxid, Membership membership) {
        ByteBuffer payload = ByteBuffer.wrap(membership.payload());
        if (pendingReconfig != null && payload.getLong(payload.limit() - Long.BYTES) == pendingReconfig.zxid()) {
            observerFlags = pendingReconfig.observerFlags();
            completeReconfig(zxid, ReplyContent.of(zxid, null));
        } else if (committedMembership != null) {
            Check.MEMBERSHIP.require(
                    countUnknownAddresses(membership) < countUnknownAddresses(committedMembership),
                    () -> "the membership changed from " + committedMembership + " to " + membership
                            + " without a reconfig request");
        }
        Map<Integer, Boolean> actualObserverFlags = new TreeMap<>();
        membership.addresses().forEach((id, address) -> {
            actualObserverFlags.put(id, membership.observers().containsKey(id));
            Check.MEMBERSHIP.require(
                    !address.contains("=0.0.0.0"), () -> "the log has the wildcard address " + address);
        });
        Check.MEMBERSHIP.requireEqual(
                observerFlags, actualObserverFlags, () -> "the observer flags at " + Zxid.toString(zxid));
        version = committedMembership == null ? version : zxid;
        committedMembership = membership;
    }

    private void completeReconfig(long zxid, ReplyContent reply) {
        pendingReconfig.connection().onWriteCommitted(pendingReconfig.writeIndex(), zxid, _ -> reply);
        pendingReconfig = null;
    }

    private static long countUnknownAddresses(Membership membership) {
        return membership.addresses().values().stream().filter(String::isEmpty).count();
    }
}
