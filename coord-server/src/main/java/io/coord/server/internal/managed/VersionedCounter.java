package io.coord.server.internal.managed;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.client.SharedCounter;
import io.coord.server.recipe.Hold;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.SessionException.Code;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Updates a counter by compare-and-set. A caller on the leader would win nearly every race, so a caller that loses queues for a
 * lock under the counter's node, and everyone queues while that lock has entries. The lock provides only fairness.
 */
record VersionedCounter(RequestRunner runner, QueuedLock turnLock, String path, Duration timeout)
        implements SharedCounter {
    @Override
    public long get() throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        runner.read(deadline, CoordSession::sync);
        return readNode(deadline).map(this::decodeValue).orElse(0L);
    }

    @Override
    public long addAndGet(long delta) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        NodeData node = readOrCreateNode(deadline);
        OptionalLong result = node.stat().numChildren() == 0 ? tryAdd(deadline, node, delta) : OptionalLong.empty();
        if (result.isPresent()) {
            return result.getAsLong();
        }
        try (Hold _ = turnLock.tryAcquire(deadline).orElseThrow(() -> deadline.createException(Reason.TIMEOUT))) {
            while (result.isEmpty()) {
                result = tryAdd(deadline, readOrCreateNode(deadline), delta);
            }
            return result.getAsLong();
        }
    }

    private OptionalLong tryAdd(Deadline deadline, NodeData node, long delta) throws InterruptedException {
        long newValue = Math.addExact(decodeValue(node), delta);
        boolean updated = runner.tryWrite(
                deadline,
                session ->
                        session.setData(path, encodeValue(newValue), node.stat().version()),
                Code.BAD_VERSION,
                Code.NO_NODE);
        return updated ? OptionalLong.of(newValue) : OptionalLong.empty();
    }

    private NodeData readOrCreateNode(Deadline deadline) throws InterruptedException {
        Optional<NodeData> node = readNode(deadline);
        for (; node.isEmpty(); node = readNode(deadline)) {
            runner.createIfAbsent(
                    deadline, new Op.Create(path, encodeValue(0), CreateMode.PERSISTENT), CreateMode.PERSISTENT);
        }
        return node.get();
    }

    private Optional<NodeData> readNode(Deadline deadline) throws InterruptedException {
        return runner.read(deadline, session -> session.getData(path));
    }

    private long decodeValue(NodeData node) {
        return switch (node.data().length) {
            case 0 -> 0;
            case Long.BYTES -> ByteBuffer.wrap(node.data()).getLong();
            default ->
                throw new CoordException(
                        path + " is not a counter: it has " + node.data().length + " bytes instead of 8");
        };
    }

    private static byte[] encodeValue(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }
}
