package io.coord.testkit.limits;

import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.SetWatches;

/** Builds and sends the requests that the limit tests use to generate load. */
final class BulkRequests {
    static final byte[] MEGABYTE_DATA = new byte[1_000_000];

    private static final int BATCH_SIZE = 100;

    private BulkRequests() {}

    /** Sends {@code count} requests in pipelined batches, and throws if any fails. */
    static void sendPipelined(WireClient client, int count, IntFunction<WireRequest> requestFactory) {
        for (int startIndex = 0; startIndex < count; startIndex += BATCH_SIZE) {
            int endIndex = Math.min(count, startIndex + BATCH_SIZE);
            client.send(IntStream.range(startIndex, endIndex)
                    .mapToObj(requestFactory)
                    .toArray(WireRequest[]::new));
            IntStream.range(startIndex, endIndex)
                    .forEach(i -> client.readReply().requireOk());
        }
    }

    static WireRequest[] repeatRequest(int count, WireRequest request) {
        return Collections.nCopies(count, request).toArray(WireRequest[]::new);
    }

    /** Returns a length prefix that declares one megabyte, followed by only {@code bodyBytes} bytes. */
    static byte[] newPartialFrame(int bodyBytes) {
        return ByteBuffer.allocate(Integer.BYTES + bodyBytes)
                .putInt(MEGABYTE_DATA.length)
                .array();
    }

    static ConnectRequest newConnectRequest() {
        return new ConnectRequest(0, 0, 30_000, 0, new byte[16], false);
    }

    static WireRequest newSetWatchesRequest(List<String> existsWatchPaths) {
        return WireRequest.of(OpCode.setWatches, new SetWatches(0, List.of(), existsWatchPaths, List.of()));
    }
}
