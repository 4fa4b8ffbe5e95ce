package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import java.util.List;

/**
 * Counts the work of a multi that is out of proportion to the size of its request. A unit takes about as long as visiting one
 * node. The count is deterministic, and can change only with a new version of the replicated settings.
 */
final class WorkBudget {
    /** A few hundred milliseconds. */
    private static final long MAX_UNITS = 2_000_000;

    private static final int UNITS_PER_ACL_ENTRY = 8;
    private static final int CHARACTERS_PER_UNIT = 256;

    private long usedUnits;

    void reset() {
        usedUnits = 0;
    }

    /** Returns true if no further operation may start. One operation is never refused, whatever it costs. */
    boolean isExhausted() {
        return usedUnits > MAX_UNITS;
    }

    void chargeVisitedNodes(long nodeCount) {
        usedUnits += nodeCount;
    }

    /** Charges for an ACL after its {@code auth} entries were expanded. */
    void chargeAcl(List<AclEntry> acl) {
        for (AclEntry entry : acl) {
            usedUnits += UNITS_PER_ACL_ENTRY + entry.identity().getCharacterCount() / CHARACTERS_PER_UNIT;
        }
    }
}
