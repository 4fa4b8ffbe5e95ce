package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.StateMachine;
import java.util.ArrayDeque;

/** Compares a follower's digest with each one that its leader announces, when it has applied the same zxid. */
public final class DigestVerifier {
    private record LeaderDigest(long zxid, long digest) {}

    private final StateMachine stateMachine;

    /** The oldest digest that is still ahead, so that a lagging follower reaches one, and the newest. */
    private final ArrayDeque<LeaderDigest> pendingDigests = new ArrayDeque<>();

    private DigestReport report = DigestReport.NONE;

    DigestVerifier(StateMachine stateMachine) {
        this.stateMachine = stateMachine;
    }

    /** Returns the result of the latest comparison with the current leader. */
    public DigestReport getReport() {
        return report;
    }

    /** Forgets the previous leader's digests. */
    public void reset() {
        pendingDigests.clear();
        report = DigestReport.NONE;
    }

    void addLeaderDigest(long zxid, long digest) {
        if (zxid
                > (pendingDigests.isEmpty()
                        ? report.zxid()
                        : pendingDigests.getLast().zxid())) {
            if (pendingDigests.size() == 2) {
                pendingDigests.removeLast();
            }
            pendingDigests.add(new LeaderDigest(zxid, digest));
        }
    }

    /** Compares the state machine's digest, which is at {@code appliedZxid}, if the leader's is known there. */
    void compareAt(long appliedZxid) {
        while (!pendingDigests.isEmpty() && pendingDigests.getFirst().zxid() <= appliedZxid) {
            LeaderDigest leaderDigest = pendingDigests.remove();
            if (leaderDigest.zxid() == appliedZxid) {
                long digest = stateMachine.getDigest();
                report = new DigestReport(appliedZxid, digest, digest != leaderDigest.digest());
            }
        }
    }
}
