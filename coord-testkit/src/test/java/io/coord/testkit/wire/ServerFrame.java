package io.coord.testkit.wire;

import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;

/** A frame that a server sends after the handshake. */
public sealed interface ServerFrame {
    /** Returns the zxid in the frame's header. */
    long zxid();

    /** The reply to a request. */
    record Reply(int xid, long zxid, Code code, byte[] body) implements ServerFrame {
        /** Deserializes the body of a successful reply into {@code response}, and returns it. */
        public <R extends Record> R decodeBody(R response) {
            return JuteRecords.decode(requireOk().body, response);
        }

        /** Returns this reply, or throws an {@link AssertionError} if its code is not OK. */
        public Reply requireOk() {
            if (code != Code.OK) {
                throw new AssertionError("The request with xid " + xid + " failed with " + code);
            }
            return this;
        }
    }

    /** A watch notification. */
    record Event(long zxid, EventType type, int state, String path) implements ServerFrame {
        /** Returns the type and the path, as in {@code NodeCreated /a}. */
        public String getSummary() {
            return type + " " + path;
        }
    }
}
