package io.coord.testkit.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import org.apache.jute.Record;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SyncRequest;

/** An opcode and an arbitrary body. The named factories cover the common requests; {@link #of} creates any other. */
public record WireRequest(int opcode, byte[] body) {
    /** Returns a request whose body is the serialized records, or empty if there are none. */
    public static WireRequest of(int opcode, Record... body) {
        return new WireRequest(opcode, JuteRecords.encode(body));
    }

    /** Returns a request to create an empty node with {@code OPEN_ACL_UNSAFE}. */
    public static WireRequest create(String path, CreateMode mode) {
        return create(path, new byte[0], mode);
    }

    /** Returns a request to create a node with {@code OPEN_ACL_UNSAFE}. */
    public static WireRequest create(String path, byte[] data, CreateMode mode) {
        int opcode = mode.isContainer() ? OpCode.createContainer : OpCode.create;
        return of(opcode, new CreateRequest(path, data, Ids.OPEN_ACL_UNSAFE, mode.toFlag()));
    }

    public static WireRequest delete(String path, int version) {
        return of(OpCode.delete, new DeleteRequest(path, version));
    }

    public static WireRequest setData(String path, byte[] data, int version) {
        return of(OpCode.setData, new SetDataRequest(path, data, version));
    }

    public static WireRequest check(String path, int version) {
        return of(OpCode.check, new CheckVersionRequest(path, version));
    }

    public static WireRequest exists(String path, boolean watch) {
        return of(OpCode.exists, new ExistsRequest(path, watch));
    }

    public static WireRequest getData(String path, boolean watch) {
        return of(OpCode.getData, new GetDataRequest(path, watch));
    }

    public static WireRequest getChildren(String path, boolean watch) {
        return of(OpCode.getChildren, new GetChildrenRequest(path, watch));
    }

    public static WireRequest addWatch(String path, AddWatchMode mode) {
        return of(OpCode.addWatch, new AddWatchRequest(path, mode.getMode()));
    }

    public static WireRequest sync() {
        return of(OpCode.sync, new SyncRequest("/"));
    }

    public static WireRequest ping() {
        return of(OpCode.ping);
    }

    public static WireRequest auth(String scheme, String credentials) {
        return of(OpCode.auth, new AuthPacket(0, scheme, credentials.getBytes(UTF_8)));
    }

    public static WireRequest closeSession() {
        return of(OpCode.closeSession);
    }

    public static WireRequest multi(WireRequest... operations) {
        return encodeMulti(OpCode.multi, operations);
    }

    public static WireRequest multiRead(WireRequest... operations) {
        return encodeMulti(OpCode.multiRead, operations);
    }

    private static WireRequest encodeMulti(int opcode, WireRequest... operations) {
        var body = new ByteArrayOutputStream();
        for (WireRequest operation : operations) {
            body.writeBytes(JuteRecords.encode(new MultiHeader(operation.opcode, false, -1)));
            body.writeBytes(operation.body);
        }
        body.writeBytes(JuteRecords.encode(new MultiHeader(-1, true, -1)));
        return new WireRequest(opcode, body.toByteArray());
    }
}
