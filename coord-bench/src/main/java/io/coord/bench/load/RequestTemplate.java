package io.coord.bench.load;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;

/** A request encoded once, whose paths are patched in place for each use. */
public final class RequestTemplate {
    private static final int ANY_VERSION = -1;
    private static final int HEADER_BYTES = 12;
    private static final int MULTI_HEADER_BYTES = 9;

    private final KeySpace keys;
    private final byte[] frame;
    private final int[] pathOffsets;

    private RequestTemplate(KeySpace keys, byte[] frame, int... pathOffsets) {
        this.keys = keys;
        this.frame = frame;
        this.pathOffsets = pathOffsets;
    }

    public static RequestTemplate create(KeySpace keys, int dataBytes, CreateMode mode) {
        return createSinglePathRequest(
                OpCode.create,
                keys,
                new CreateRequest(keys.getPattern(), generateData(dataBytes), Ids.OPEN_ACL_UNSAFE, mode.toFlag()));
    }

    public static RequestTemplate delete(KeySpace keys) {
        return createSinglePathRequest(OpCode.delete, keys, new DeleteRequest(keys.getPattern(), ANY_VERSION));
    }

    public static RequestTemplate setData(KeySpace keys, int dataBytes) {
        return createSinglePathRequest(
                OpCode.setData, keys, new SetDataRequest(keys.getPattern(), generateData(dataBytes), ANY_VERSION));
    }

    public static RequestTemplate getData(KeySpace keys) {
        return createSinglePathRequest(OpCode.getData, keys, new GetDataRequest(keys.getPattern(), false));
    }

    /** Returns a getData request that sets a watch. */
    public static RequestTemplate watchData(KeySpace keys) {
        return createSinglePathRequest(OpCode.getData, keys, new GetDataRequest(keys.getPattern(), true));
    }

    public static RequestTemplate getChildren(KeySpace keys) {
        return createSinglePathRequest(OpCode.getChildren, keys, new GetChildrenRequest(keys.getPattern(), false));
    }

    public static RequestTemplate multiSetData(KeySpace keys, int dataBytes, int operationCount) {
        Record setData = new SetDataRequest(keys.getPattern(), generateData(dataBytes), ANY_VERSION);
        List<Record> records = new ArrayList<>(List.of(new RequestHeader(0, OpCode.multi)));
        int[] pathOffsets = new int[operationCount];
        for (int i = 0; i < operationCount; i++) {
            pathOffsets[i] = encodeFrame(records).length + MULTI_HEADER_BYTES + Integer.BYTES;
            records.add(new MultiHeader(OpCode.setData, false, -1));
            records.add(setData);
        }
        records.add(new MultiHeader(-1, true, -1));
        return new RequestTemplate(keys, encodeFrame(records), pathOffsets);
    }

    /**
     * Returns a multi that checks that {@code fence} has version 0 and then sets data. Send it with
     * {@link #appendAtVersion}.
     */
    public static RequestTemplate fencedSetData(KeySpace fence, KeySpace keys, int dataBytes) {
        List<Record> records = new ArrayList<>(List.of(
                new RequestHeader(0, OpCode.multi),
                new MultiHeader(OpCode.check, false, -1),
                new CheckVersionRequest(fence.getPattern(), 0),
                new MultiHeader(OpCode.setData, false, -1)));
        int pathOffset = encodeFrame(records).length + Integer.BYTES;
        records.add(new SetDataRequest(keys.getPattern(), generateData(dataBytes), ANY_VERSION));
        records.add(new MultiHeader(-1, true, -1));
        return new RequestTemplate(keys, encodeFrame(records), pathOffset);
    }

    /** Returns random bytes, so that no server benefits from compression. */
    public static byte[] generateData(int length) {
        byte[] data = new byte[length];
        new SplittableRandom(length).nextBytes(data);
        return data;
    }

    /** Returns a source that repeats this request, selecting a new key for each path from {@code distribution}. */
    public RequestSource toSource(KeyDistribution distribution) {
        IntSupplier keySupplier = distribution.createKeySupplier(keys);
        return (out, _, _) -> {
            for (int offset : pathOffsets) {
                keys.writeDigits(keySupplier.getAsInt(), frame, offset);
            }
            out.put(frame);
        };
    }

    /** Returns a source that repeats this request for each key in ascending order. */
    public RequestSource toSequentialSource() {
        return toSource(KeyDistribution.SEQUENTIAL);
    }

    /** Appends this request with every path set to {@code key}. */
    public void append(ByteBuffer out, int key) {
        for (int offset : pathOffsets) {
            keys.writeDigits(key, frame, offset);
        }
        out.put(frame);
    }

    /** Appends a multi whose last operation expects {@code version}. */
    public void appendAtVersion(ByteBuffer out, int key, int version) {
        append(out, key);
        out.putInt(out.position() - MULTI_HEADER_BYTES - Integer.BYTES, version);
    }

    /** Returns {@code records} in wire format, with a length prefix. */
    static byte[] encodeFrame(List<? extends Record> records) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryOutputArchive archive = BinaryOutputArchive.getArchive(bytes);
        try {
            for (Record record : records) {
                record.serialize(archive, "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteBuffer.allocate(Integer.BYTES + bytes.size())
                .putInt(bytes.size())
                .put(bytes.toByteArray())
                .array();
    }

    /** Encodes a request whose {@code body} starts with its path. */
    private static RequestTemplate createSinglePathRequest(int opCode, KeySpace keys, Record body) {
        return new RequestTemplate(
                keys, encodeFrame(List.of(new RequestHeader(0, opCode), body)), HEADER_BYTES + Integer.BYTES);
    }
}
