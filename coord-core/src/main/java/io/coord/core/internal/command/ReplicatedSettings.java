package io.coord.core.internal.command;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * The settings that can affect the result of a command. They are replicated through the log, so members compute the
 * same results even if their local configurations differ.
 *
 * @param version the version of the state machine's semantics, so that a later release can replay old entries
 * @param enforceQuota whether writes that exceed a hard quota limit are rejected
 * @param skipAcl whether permission checks are disabled
 * @param ttlEnabled whether TTL nodes may be created
 * @param maxNeverUsedMillis the retention time of a container that never had a child; 0 means unlimited
 * @param extraSchemes the ACL schemes allowed in addition to world, auth, digest and ip; their ids are matched exactly
 * @param maxIdentities the maximum number of identities that a connection may reach by authenticating
 * @param showsMembership whether {@code /zookeeper/config} holds the ensemble membership and therefore rejects setData
 * @param maxStateBytes the size of the state above which writes that increase it are rejected
 */
public record ReplicatedSettings(
        int version,
        boolean enforceQuota,
        boolean skipAcl,
        boolean ttlEnabled,
        long maxNeverUsedMillis,
        Set<String> extraSchemes,
        int maxIdentities,
        boolean showsMembership,
        long maxStateBytes) {
    /** From this version on, the digest covers the paths, data and ACLs of nodes. */
    public static final int CONTENT_DIGEST_VERSION = 2;

    /** From this version on, the size of the state and the work of a multi are limited, and snapshots share identities. */
    public static final int LIMITS_VERSION = 3;

    public static final int LATEST_VERSION = LIMITS_VERSION;

    /** The {@code maxStateBytes} of every version before {@link #LIMITS_VERSION}. */
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** The settings of a new state machine. Existing logs depend on these values, so they must never change. */
    public static final ReplicatedSettings INITIAL =
            new ReplicatedSettings(1, false, false, false, 0, Set.of(), 64, false, UNLIMITED);

    public ReplicatedSettings {
        if (maxNeverUsedMillis < 0 || maxIdentities < 0) {
            throw new IllegalArgumentException("maxNeverUsedMillis (" + maxNeverUsedMillis + ") and maxIdentities ("
                    + maxIdentities + ") must not be negative");
        }
        extraSchemes = Collections.unmodifiableSet(new TreeSet<>(extraSchemes));
    }

    public boolean hasLimits() {
        return version >= LIMITS_VERSION;
    }

    public boolean hasContentDigest() {
        return version >= CONTENT_DIGEST_VERSION;
    }
}
