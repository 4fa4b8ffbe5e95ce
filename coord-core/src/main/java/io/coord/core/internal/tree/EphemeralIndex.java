package io.coord.core.internal.tree;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Indexes ephemeral nodes by session, as an intrusive circular doubly linked list with the oldest node as head. */
final class EphemeralIndex {
    private final Map<Long, DataNode> headsBySessionId = new HashMap<>();
    private int size;

    int size() {
        return size;
    }

    Set<Long> getOwnerSessionIds() {
        return Collections.unmodifiableSet(headsBySessionId.keySet());
    }

    void add(DataNode node) {
        DataNode head = headsBySessionId.putIfAbsent(node.getType().getEphemeralOwner(), node);
        if (head == null) {
            linkNodes(node, node);
        } else {
            linkNodes(getPrevious(head), node);
            linkNodes(node, head);
        }
        size++;
    }

    void remove(DataNode node) {
        long sessionId = node.getType().getEphemeralOwner();
        DataNode next = getNext(node);
        if (next == node) {
            headsBySessionId.remove(sessionId);
        } else {
            linkNodes(getPrevious(node), next);
            headsBySessionId.replace(sessionId, node, next);
        }
        size--;
    }

    List<DataNode> getNodes(long sessionId) {
        List<DataNode> nodes = new ArrayList<>();
        DataNode head = headsBySessionId.get(sessionId);
        if (head != null) {
            DataNode node = head;
            do {
                nodes.add(node);
                node = getNext(node);
            } while (node != head);
        }
        return nodes;
    }

    private static void linkNodes(DataNode previous, DataNode next) {
        previous.getOrCreateOptionalFields().nextEphemeral = next;
        next.getOrCreateOptionalFields().previousEphemeral = previous;
    }

    private static DataNode getNext(DataNode node) {
        return requireNonNull(node.getOrCreateOptionalFields().nextEphemeral);
    }

    private static DataNode getPrevious(DataNode node) {
        return requireNonNull(node.getOrCreateOptionalFields().previousEphemeral);
    }
}
