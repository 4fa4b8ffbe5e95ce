package io.coord.server.internal.membership;

import io.coord.server.internal.config.MemberList;
import io.coord.zab.internal.api.Membership;

/** The membership at the last applied entry, with the version that clients see. */
record AppliedMembership(MemberList members, MembershipOrigin origin, long version) {
    /** The value in an offline replay that has not read a membership yet. */
    static final AppliedMembership UNKNOWN = new AppliedMembership(MemberList.EMPTY, MembershipOrigin.STATIC_CONFIG, 0);

    static AppliedMembership of(Membership membership, long zxid) {
        MembershipOrigin origin = MembershipOrigin.of(membership);
        return new AppliedMembership(MembershipCodec.toMemberList(membership), origin, origin.getVersion(zxid));
    }

    boolean isKnown() {
        return !members.isEmpty();
    }
}
