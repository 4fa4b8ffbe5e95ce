package io.coord.server.internal.simulation;

import java.util.ArrayList;
import java.util.List;

/** A set of watches that follows ZooKeeper's rules for which change triggers which watch. */
final class ModelWatchSet {
    /** The watch kinds, in the order of the lists in a setWatches request. */
    enum Kind {
        DATA,
        EXISTENCE,
        CHILDREN,
        PERSISTENT,
        RECURSIVE
    }

    record Watch(Kind kind, String path) {
        boolean isTriggeredBy(NodeChange change) {
            boolean samePath = path.equals(change.path());
            NodeChange.Type type = change.type();
            return switch (kind) {
                case DATA, EXISTENCE -> samePath && type != NodeChange.Type.CHILDREN;
                case CHILDREN -> samePath && (type == NodeChange.Type.CHILDREN || type == NodeChange.Type.DELETED);
                case PERSISTENT -> samePath;
                case RECURSIVE ->
                    type != NodeChange.Type.CHILDREN
                            && (samePath || change.path().startsWith(path + "/"));
            };
        }
    }

    private final List<Watch> watches = new ArrayList<>();

    List<Watch> getWatches() {
        return List.copyOf(watches);
    }

    void add(Watch watch) {
        if (!watches.contains(watch)) {
            watches.add(watch);
        }
    }

    /** Adds the watch, if any, that {@code request} sets when it receives {@code reply}. */
    void registerWatch(SimulatedRequest request, ReplyContent reply) {
        switch (request) {
            case SimulatedRequest.GetData get -> {
                if (get.watch() && reply.isOk()) {
                    add(new Watch(Kind.DATA, get.path()));
                }
            }
            case SimulatedRequest.GetChildren get -> {
                if (get.watch() && reply.isOk()) {
                    add(new Watch(Kind.CHILDREN, get.path()));
                }
            }
            case SimulatedRequest.Exists exists -> {
                if (exists.watch()) {
                    add(new Watch(reply.isOk() ? Kind.DATA : Kind.EXISTENCE, exists.path()));
                }
            }
            case SimulatedRequest.AddWatch add ->
                add(new Watch(add.recursive() ? Kind.RECURSIVE : Kind.PERSISTENT, add.path()));
            case SimulatedRequest.Write _, SimulatedRequest.SetWatches _, SimulatedRequest.Sync _ -> {}
        }
    }

    /** Returns true if {@code change} triggers any watch, and removes the triggered one-time watches. */
    boolean triggerWatches(NodeChange change) {
        boolean triggered = false;
        for (int i = watches.size() - 1; i >= 0; i--) {
            Watch watch = watches.get(i);
            if (watch.isTriggeredBy(change)) {
                triggered = true;
                if (watch.kind() != Kind.PERSISTENT && watch.kind() != Kind.RECURSIVE) {
                    watches.remove(i);
                }
            }
        }
        return triggered;
    }
}
