package io.coord.server.internal.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodePrefetcher;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestQueueTest {
    private static final ReadRequest READ_REQUEST = new ReadRequest.Exists(NodePath.ROOT, false);
    private static final WriteRequest WRITE_REQUEST =
            new WriteRequest.Delete(NodePath.of("/a"), WriteRequest.ANY_VERSION);

    private final List<Long> submittedSequences = new ArrayList<>();
    private final List<String> replies = new ArrayList<>();
    private final InflightBytesLimiter inflightLimiter = new InflightBytesLimiter(1, Runnable::run);
    private final RequestQueue queue = new RequestQueue(new FakeQueueContext(), inflightLimiter);
    private boolean backlogged;

    @Test
    void pipelinesWritesAndRunsEachReadAfterPrecedingWrite() {
        addWrite("first write");
        addRead("read");
        addWrite("second write");
        assertThat(submittedSequences).containsExactly(1L, 2L);
        assertThat(replies).isEmpty();

        queue.onWriteApplied(RequestResult.EMPTY);
        assertThat(replies).containsExactly("first write", "read");

        queue.onWriteApplied(RequestResult.EMPTY);
        assertThat(replies).containsExactly("first write", "read", "second write");
        assertThat(queue.isEmpty()).isTrue();
    }

    @Test
    void syncBlocksLaterRequestsUntilReadBarrierCompletes() {
        Runnable completeBarrier = queue.addFence(0, newCallback("sync"));
        addRead("read");
        addWrite("write");
        assertThat(replies).isEmpty();
        assertThat(submittedSequences).isEmpty();

        completeBarrier.run();

        assertThat(replies).containsExactly("sync", "read");
        assertThat(submittedSequences).containsExactly(1L);
    }

    @Test
    void resubmitsOnlyInflightWritesWithOriginalSequenceNumbers() {
        addWrite("first");
        addWrite("second");
        addWrite("third");
        queue.onWriteApplied(RequestResult.EMPTY);
        submittedSequences.clear();

        queue.resubmitWrites();

        assertThat(submittedSequences).containsExactly(2L, 3L);
    }

    @Test
    void backloggedClientReceivesOnlyPipelinedReads() {
        addWrite("first write");
        for (int i = 0; i < 1_000; i++) {
            addRead("read");
        }
        addWrite("second write");
        backlogged = true;

        queue.onWriteApplied(RequestResult.EMPTY);
        assertThat(replies).hasSizeLessThan(100);
        assertThat(submittedSequences).containsExactly(1L);

        backlogged = false;
        queue.startDeferredRequests();
        assertThat(replies).hasSize(1_001);
        assertThat(submittedSequences).containsExactly(1L, 2L);
    }

    @Test
    void clearReleasesInflightBytesWithoutReplying() {
        addWrite("write");
        Runnable completeBarrier = queue.addFence(0, newCallback("sync"));
        assertThat(inflightLimiter.isFull()).isTrue();

        queue.clear();
        completeBarrier.run();

        assertThat(inflightLimiter.isFull()).isFalse();
        assertThat(queue.getDeferredBytes()).isZero();
        assertThat(replies).isEmpty();
    }

    private void addWrite(String name) {
        queue.addWrite(WRITE_REQUEST, 20, newCallback(name));
    }

    private void addRead(String name) {
        queue.addRead(READ_REQUEST, 20, newCallback(name));
    }

    private ReplyCallback newCallback(String name) {
        return (_, _) -> replies.add(name);
    }

    private final class FakeQueueContext implements RequestQueue.Context {
        @Override
        public NodePrefetcher getPrefetcher() {
            return new CoordStateMachine(0, new WatchAndReplyLimits(1, 1, 1, 1, 1)).getPrefetcher();
        }

        @Override
        public RequestResult executeRead(ReadRequest request) {
            return RequestResult.EMPTY;
        }

        @Override
        public boolean isExpensive(ReadRequest request) {
            return false;
        }

        @Override
        public boolean deferIfThrottled(ReadRequest request) {
            return false;
        }

        @Override
        public void submitWrite(long sequence, WriteRequest request) {
            submittedSequences.add(sequence);
        }

        @Override
        public void sendReply(ReplyCallback callback, RequestResult result) {
            callback.onReply(0, result);
        }

        @Override
        public boolean isBacklogged() {
            return backlogged;
        }
    }
}
