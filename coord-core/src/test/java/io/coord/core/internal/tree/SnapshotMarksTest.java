package io.coord.core.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.encoding.SeededHash;
import org.junit.jupiter.api.Test;

class SnapshotMarksTest {
    @Test
    void unwrittenNodeStaysPendingWhenAbortedSnapshotsWrapMarks() {
        DataNode root = new DataTree(new SeededHash(1)).getRoot();
        SnapshotMarks marks = new SnapshotMarks();
        for (int abortedCount = 0; abortedCount < 20; abortedCount++) {
            marks.beginSnapshot(root, 1_000_000_000);
            assertThat(marks.isPending(root)).isTrue();
        }
        marks.markWritten(root, 7);
        assertThat(marks.isPending(root)).isFalse();
        assertThat(marks.getRecordIndex(root)).isEqualTo(7);
    }
}
