package io.coord.server.internal.backup;

import io.coord.core.internal.CoordStateMachine;
import io.coord.zab.internal.log.Zxid;

/** A state machine that was loaded offline, and the last zxid that it reflects. */
public record StateAndZxid(CoordStateMachine state, long zxid) {
    @Override
    public String toString() {
        return state.getNodeCount() + " znodes and " + state.getSessions().size() + " sessions at zxid "
                + Zxid.toString(zxid);
    }
}
