package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.message.QuorumMessage.MembershipHint;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Computes the peers to keep links with, and reports changes to the listener. */
final class PeerAddressTracker {
    /**
     * The sources of peer addresses, oldest first.
     *
     * @param bootstrapMembership used until the member has caught up, because its log may list only removed members
     * @param pendingMembership a membership that the leader will propose once a majority of its voters has caught up
     * @param leaderId remains a peer while it is the leader, even after removing itself
     */
    private record AddressSources(
            @Nullable Membership bootstrapMembership,
            QuorumConfig appliedConfig,
            QuorumConfig latestConfig,
            @Nullable Membership pendingMembership,
            int leaderId) {}

    private final Membership bootstrapMembership;
    private final ReplicatedLog log;
    private final LogApplier applier;
    private final MessageSender sender;
    private final ListenerNotifier notifier;
    private @Nullable AddressSources lastSources;
    private @Nullable MembershipHint latestHint;
    private Map<Integer, String> reportedAddresses = Map.of();

    PeerAddressTracker(
            Membership bootstrapMembership,
            ReplicatedLog log,
            LogApplier applier,
            MessageSender sender,
            ListenerNotifier notifier) {
        this.bootstrapMembership = bootstrapMembership;
        this.log = log;
        this.applier = applier;
        this.sender = sender;
        this.notifier = notifier;
    }

    /**
     * Records the members in a log that is ahead of the local one, because the current leader may be among them. A peer
     * that is behind and has other addresses is sent the local ones.
     */
    void onMembershipHint(int peerId, MembershipHint hint) {
        if (hint.lastZxid() > log.getLastZxid()) {
            if (latestHint == null || hint.lastZxid() > latestHint.lastZxid()) {
                latestHint = hint;
                lastSources = null;
            }
        } else if (hint.lastZxid() < log.getLastZxid()
                && !hint.config().addresses().equals(log.getLatestConfig().addresses())) {
            sender.sendMembershipHint(peerId);
        }
    }

    void updateAddresses(int leaderId, @Nullable Membership pendingMembership) {
        if (latestHint != null && (notifier.isReady() || latestHint.lastZxid() <= log.getLastZxid())) {
            latestHint = null;
            lastSources = null;
        }
        AddressSources sources = new AddressSources(
                notifier.wasEverReady() ? null : bootstrapMembership,
                applier.getAppliedConfig(),
                log.getLatestConfig(),
                pendingMembership,
                leaderId);
        if (sources.equals(lastSources)) {
            return;
        }
        lastSources = sources;
        Map<Integer, String> addresses = new TreeMap<>(reportedAddresses);
        addresses.keySet().removeIf(id -> id != sources.leaderId());
        if (sources.bootstrapMembership() != null) {
            addresses.putAll(sources.bootstrapMembership().addresses());
        }
        addresses.putAll(sources.appliedConfig().addresses());
        addresses.putAll(sources.latestConfig().addresses());
        if (latestHint != null) {
            addresses.putAll(latestHint.config().addresses());
        }
        if (sources.pendingMembership() != null) {
            // A member keeps its current address until the change is in the log.
            sources.pendingMembership().addresses().forEach(addresses::putIfAbsent);
        }
        if (!addresses.equals(reportedAddresses)) {
            reportedAddresses = Collections.unmodifiableMap(addresses);
            notifier.notifyPeersChanged(reportedAddresses);
        }
    }
}
