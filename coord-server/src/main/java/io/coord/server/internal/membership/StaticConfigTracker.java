package io.coord.server.internal.membership;

import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.api.Membership;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * Tracks, on the leader, the member list that each member reports from its static config. These lists change the
 * membership where reconfig does not, and supply the addresses that it lacks.
 */
final class StaticConfigTracker {
    /** Distinguishes a report from the other barrier payload, a list of session ids: no session has id 0. */
    private static final long REPORT_MARKER = 0;

    private final ServerConfig config;
    private final MemberList localMembers;
    private final SortedMap<Integer, MemberList> reportsByMemberId = new TreeMap<>();

    StaticConfigTracker(ServerConfig config) {
        this.config = config;
        localMembers = config.getAdvertisedMembers();
        reportsByMemberId.put(config.getId(), localMembers);
    }

    /**
     * Returns true if the static configs determine the membership. Standalone data has no other way to become an
     * ensemble's.
     */
    static boolean isStaticConfigAuthoritative(ServerConfig config, MembershipOrigin origin) {
        return !config.get(Settings.RECONFIG_ENABLED) || origin.isStandalone();
    }

    /** Returns the read barrier payload in which a member reports its static member list to the leader. */
    static byte[] encodeReport(ServerConfig config) {
        return MembershipCodec.encode(out -> {
            out.writeLong(REPORT_MARKER);
            out.writeVarInt(config.getId());
            MembershipCodec.writeMembers(out, config.getAdvertisedMembers());
        });
    }

    static boolean isReport(byte[] payload) {
        return payload.length > Long.BYTES && ByteBuffer.wrap(payload).getLong() == REPORT_MARKER;
    }

    void addReport(byte[] report) {
        Map.Entry<Integer, MemberList> entry = MembershipCodec.decode(report, in -> {
            in.readLong();
            return Map.entry(in.readVarInt(), MembershipCodec.readMembers(in));
        });
        reportsByMemberId.put(entry.getKey(), entry.getValue());
    }

    /** Returns the membership that the static configs require, if it differs from {@code applied}. */
    Optional<Membership> findMembershipToPropose(AppliedMembership applied) {
        MemberList current = applied.members();
        MembershipOrigin origin = applied.origin();
        MemberList configuredMembers = fillUnknownAddresses(localMembers).fillUnknownAddresses(current);
        if (isStaticConfigAuthoritative(config, origin) && isChangeAgreed(configuredMembers, current, origin)) {
            return Optional.of(MembershipCodec.toMembership(configuredMembers, MembershipOrigin.STATIC_CONFIG));
        }
        MemberList filledMembers = fillUnknownAddresses(current);
        return filledMembers.equals(current)
                ? Optional.empty()
                : Optional.of(MembershipCodec.toMembership(
                        filledMembers, origin.isReconfig() ? origin : MembershipOrigin.STATIC_CONFIG));
    }

    private boolean isChangeAgreed(MemberList configuredMembers, MemberList current, MembershipOrigin origin) {
        if (configuredMembers.hasSameRoles(current)) {
            return (origin.isReconfig() || !configuredMembers.equals(current))
                    && doBothQuorumsAgree(configuredMembers::isConsistentWith, current);
        }
        // A reconfig never rewrites the static configs, so those that differ from its result may just be stale.
        // Addresses are not compared, because members may reach each other by different routes.
        return !origin.isReconfig() && doBothQuorumsAgree(configuredMembers::hasSameRoles, current);
    }

    private boolean doBothQuorumsAgree(Predicate<MemberList> matches, MemberList current) {
        IntPredicate agrees = id -> reportsByMemberId.containsKey(id) && matches.test(reportsByMemberId.get(id));
        return current.hasMajority(agrees) && localMembers.hasMajority(agrees);
    }

    private MemberList fillUnknownAddresses(MemberList members) {
        MemberList filledMembers = members;
        for (MemberList reportedMembers : reportsByMemberId.values()) {
            filledMembers = filledMembers.fillUnknownAddresses(reportedMembers);
        }
        return filledMembers;
    }
}
