package io.coord.server.internal.simulation;

import io.coord.core.internal.tree.NodeStat;

/** The content of a reply. A component that the reply does not carry is null. */
record ReplyContent(int errorCode, Object value, NodeStat stat) {
    static final int OK = 0;
    static final int RUNTIME_INCONSISTENCY = -2;
    static final int BAD_ARGUMENTS = -8;
    static final int NEW_CONFIG_NO_QUORUM = -13;
    static final int RECONFIG_IN_PROGRESS = -14;
    static final int NO_NODE = -101;
    static final int BAD_VERSION = -103;
    static final int NO_CHILDREN_FOR_EPHEMERALS = -108;
    static final int NODE_EXISTS = -110;
    static final int NOT_EMPTY = -111;
    static final int QUOTA_EXCEEDED = -125;

    static final ReplyContent EMPTY = ofError(OK);

    /**
     * Returns a successful reply.
     *
     * @param value a path, data, a set of children, a membership version, or the results of a multi's operations
     */
    static ReplyContent of(Object value, NodeStat stat) {
        return new ReplyContent(OK, value, stat);
    }

    static ReplyContent ofError(int errorCode) {
        return new ReplyContent(errorCode, null, null);
    }

    boolean isOk() {
        return errorCode == OK;
    }
}
