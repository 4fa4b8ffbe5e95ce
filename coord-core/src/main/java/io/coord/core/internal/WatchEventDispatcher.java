package io.coord.core.internal;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.WatchManager;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Delivers events to the watchers that have read permission on the node. During a multi, events are buffered until it
 * commits or rolls back.
 */
final class WatchEventDispatcher {
    private final WatchManager watchManager;
    private final AccessPolicy accessPolicy;
    private @Nullable List<PendingEvent> bufferedEvents;

    /** An undelivered event. {@code acl} is the node's ACL at the time of the change, or null if the ACL itself changed. */
    private record PendingEvent(
            EventType type, NodePath path, @Nullable CompiledAcl acl, long zxid) {}

    WatchEventDispatcher(WatchManager watchManager, AccessPolicy accessPolicy) {
        this.watchManager = watchManager;
        this.accessPolicy = accessPolicy;
    }

    void onDataChanged(DataNode node, NodePath path, long zxid) {
        if (watchManager.getWatchCount() > 0) {
            dispatchEvent(new PendingEvent(EventType.DATA_CHANGED, path, node.getAcl(), zxid));
        }
    }

    /** Dispatches the created or deleted event for {@code node}, then the children-changed event for its parent. */
    void onNodeCreatedOrDeleted(EventType type, DataNode node, NodePath path, long zxid) {
        if (watchManager.getWatchCount() > 0) {
            dispatchEvent(new PendingEvent(type, path, node.getAcl(), zxid));
            if (watchManager.hasChildEventWatches()) {
                dispatchEvent(new PendingEvent(
                        EventType.CHILDREN_CHANGED,
                        path.getParent(),
                        node.getParent().getAcl(),
                        zxid));
            }
        }
    }

    void onAclChanged(NodePath path, long zxid) {
        if (watchManager.getWatchCount() > 0) {
            dispatchEvent(new PendingEvent(EventType.DATA_CHANGED, path, null, zxid));
        }
    }

    void startBuffering() {
        bufferedEvents = new ArrayList<>();
    }

    void flushBuffer() {
        requireNonNull(bufferedEvents).forEach(this::deliverEvent);
        bufferedEvents = null;
    }

    void discardBuffer() {
        bufferedEvents = null;
    }

    private void dispatchEvent(PendingEvent event) {
        if (bufferedEvents != null) {
            bufferedEvents.add(event);
        } else {
            deliverEvent(event);
        }
    }

    private void deliverEvent(PendingEvent event) {
        CompiledAcl acl = event.acl();
        if (acl == null) {
            watchManager.forEachMirror(
                    event.path(), mirror -> mirror.onEvent(event.type(), event.path(), event.zxid()));
            return;
        }
        watchManager.triggerWatches(event.type(), event.path(), watcher -> {
            if (accessPolicy.hasPermission(watcher.session(), acl, AclEntry.READ) || watcher.isMirror()) {
                watcher.onEvent(event.type(), event.path(), event.zxid());
            }
        });
    }
}
