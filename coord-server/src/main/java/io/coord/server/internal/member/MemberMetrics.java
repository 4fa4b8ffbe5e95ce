package io.coord.server.internal.member;

import io.coord.server.internal.stats.Summary;
import io.coord.server.internal.stats.SummaryCounter;
import io.coord.zab.internal.api.Role;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.LongSupplier;

/** A member's counters and timings since its storage was opened. Times are in milliseconds. */
public final class MemberMetrics {
    private static final int DIGEST_INTERVAL = 128;
    private static final int MAX_DIGEST_SAMPLES = 1024;

    /** The state digest after the entry at {@code zxid}. It is equal on members that have not diverged. */
    public record DigestSample(long zxid, long value) {}

    /**
     * A point-in-time copy of the metrics.
     *
     * @param leadingSinceMillis a monotonic time; valid only while the member is the leader
     */
    public record Totals(
            long lookingCount,
            long proposalCount,
            long commitCount,
            long expiredSessionCount,
            long diffCatchUpCount,
            long snapshotCatchUpCount,
            long leadingSinceMillis,
            Summary proposalBytes,
            Summary electionTime,
            Summary snapshotTime) {}

    private final LongSupplier monotonicMillis;
    private final SummaryCounter proposalBytes = new SummaryCounter();
    private final SummaryCounter electionTime = new SummaryCounter();
    private final SummaryCounter snapshotTime = new SummaryCounter();
    private final ArrayDeque<DigestSample> digestSamples = new ArrayDeque<>();
    private long lookingCount;
    private long proposalCount;
    private long commitCount;
    private long expiredSessionCount;
    private long diffCatchUpCount;
    private long snapshotCatchUpCount;
    private Role role = Role.STOPPED;
    private long roleSinceMillis;
    private long snapshotStartMillis;

    MemberMetrics(LongSupplier monotonicMillis) {
        this.monotonicMillis = monotonicMillis;
    }

    public Totals getTotals() {
        return new Totals(
                lookingCount,
                proposalCount,
                commitCount,
                expiredSessionCount,
                diffCatchUpCount,
                snapshotCatchUpCount,
                roleSinceMillis,
                proposalBytes.getSummary(),
                electionTime.getSummary(),
                snapshotTime.getSummary());
    }

    /** Returns the digests at the most recent zxids that are multiples of {@link #DIGEST_INTERVAL}, oldest first. */
    public List<DigestSample> getDigestSamples() {
        return List.copyOf(digestSamples);
    }

    void recordRoleChange(Role newRole) {
        long nowMillis = monotonicMillis.getAsLong();
        if (newRole == Role.LOOKING) {
            lookingCount++;
        } else if (role == Role.LOOKING) {
            electionTime.add(nowMillis - roleSinceMillis);
        }
        role = newRole;
        roleSinceMillis = nowMillis;
    }

    void recordProposals(int entryCount, int sizeBytes) {
        proposalCount += entryCount;
        proposalBytes.add(sizeBytes);
    }

    void recordCatchUp(boolean bySnapshot) {
        if (bySnapshot) {
            snapshotCatchUpCount++;
        } else {
            diffCatchUpCount++;
        }
    }

    void recordSessionExpiry() {
        expiredSessionCount++;
    }

    void recordSnapshotStart() {
        snapshotStartMillis = monotonicMillis.getAsLong();
    }

    void recordSnapshotEnd() {
        snapshotTime.add(monotonicMillis.getAsLong() - snapshotStartMillis);
    }

    void recordCommit(long zxid, long digest) {
        commitCount++;
        if (zxid % DIGEST_INTERVAL == 0) {
            if (digestSamples.size() == MAX_DIGEST_SAMPLES) {
                digestSamples.removeFirst();
            }
            digestSamples.add(new DigestSample(zxid, digest));
        }
    }
}
