package io.coord.core.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.encoding.SeededHash;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeCursorTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void visitsEachStableNodeOnceWhileTreeChanges(long seed) {
        Random random = new Random(seed);
        DataTree tree = new DataTree(new SeededHash(seed));
        List<DataNode> existingNodes = new ArrayList<>(List.of(tree.getRoot()));
        for (int i = 0; i < 600; i++) {
            existingNodes.add(addChild(tree, existingNodes.get(random.nextInt(existingNodes.size())), "old" + i));
        }
        List<DataNode> stableNodes = new ArrayList<>(existingNodes);

        List<DataNode> visitedNodes = new ArrayList<>();
        TreeCursor cursor = new TreeCursor(tree, NodePath.ROOT);
        for (int step = 0; cursor.advance(3, visitedNodes::add); step++) {
            existingNodes.add(addChild(tree, existingNodes.get(random.nextInt(existingNodes.size())), "new" + step));
            for (int attempt = 0; attempt < 12 && existingNodes.size() > 1; attempt++) {
                DataNode node = existingNodes.get(1 + random.nextInt(existingNodes.size() - 1));
                if (node.getChildCount() == 0) {
                    tree.removeNode(node, 1);
                    existingNodes.remove(node);
                    stableNodes.remove(node);
                }
            }
        }

        assertThat(visitedNodes).doesNotHaveDuplicates().containsAll(stableNodes);
    }

    private static DataNode addChild(DataTree tree, DataNode parent, String name) {
        DataNode node =
                tree.createUnlinkedChild(parent, NodePath.of("/" + name), null, AclEntry.OPEN, NodeType.PERSISTENT);
        tree.addNode(node, 1, 1);
        return node;
    }
}
