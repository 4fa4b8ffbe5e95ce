package io.coord.server.internal.simulation;

import io.coord.zab.internal.log.Zxid;

/** A change to a node, as a watch event reports it. */
record NodeChange(long zxid, Type type, String path) {
    /** The zxid of an event for a change that occurred while the client was disconnected. */
    static final long MISSED_EVENT_ZXID = -1;

    /** The event types, in the order of their wire codes, which start at 1. */
    enum Type {
        CREATED,
        DELETED,
        DATA,
        CHILDREN
    }

    @Override
    public String toString() {
        return type + " " + path + " at " + Zxid.toString(zxid);
    }
}
