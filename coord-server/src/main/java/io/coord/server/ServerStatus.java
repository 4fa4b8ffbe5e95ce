package io.coord.server;

import java.util.Collections;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A member's view of its own status at one point in time.
 *
 * <p>Do not use the role for mutual exclusion: a partitioned leader takes some time to detect that it has lost the
 * leadership. To elect one application instance, use {@link io.coord.server.recipe.LeaderElection}.
 *
 * @param id this member's id
 * @param role this member's role
 * @param leader the leader's id, or empty if this member knows of no leader
 * @param epoch the latest leader epoch that this member has accepted
 * @param zxid the zxid of the last write that this member has applied
 * @param ready whether this member is part of a quorum and has caught up with the leader
 * @param voters the health of each voter by id, as the leader last reported it
 */
public record ServerStatus(
        int id, Role role, OptionalInt leader, int epoch, long zxid, boolean ready, SortedMap<Integer, Health> voters) {
    /** Creates a status with an unmodifiable copy of {@code voters}. */
    public ServerStatus {
        voters = Collections.unmodifiableSortedMap(new TreeMap<>(voters));
    }

    /** Creates a status that lists no voters. */
    public ServerStatus(int id, Role role, OptionalInt leader, int epoch, long zxid, boolean ready) {
        this(id, role, leader, epoch, zxid, ready, new TreeMap<>());
    }

    /** Returns how many more voters can fail without a loss of the quorum. It is 0 if there is no quorum. */
    public int toleratedFailures() {
        return Math.max(0, Collections.frequency(voters.values(), Health.HEALTHY) - voters.size() / 2 - 1);
    }

    /** The health of a voter. */
    public enum Health {
        /** The voter is the leader, or is connected to it and has caught up. */
        HEALTHY,
        /** The voter is connected to the leader, but does not count toward a quorum yet. */
        CATCHING_UP,
        /** The voter is not connected to the leader. */
        UNREACHABLE,
        /** This member has no report from a leader. */
        UNKNOWN
    }

    /** A member's role in its ensemble. */
    public enum Role {
        /** The member has no leader. */
        LOOKING,
        /** The member replicates the leader's log, and votes. */
        FOLLOWING,
        /** The member replicates the leader's log, but does not vote. */
        OBSERVING,
        /** The member is the leader, which orders all writes. A standalone server also has this role. */
        LEADING,
        /** The member is out of service, either permanently or until its disk works again. */
        STOPPED
    }
}
