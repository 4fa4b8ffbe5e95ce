package io.coord.server.internal.managed;

import io.coord.server.internal.inprocess.RequestConverter;
import io.coord.server.session.CreateMode;
import io.coord.server.session.Op;

/**
 * Converts between a client's paths and absolute ones.
 *
 * @param prefix an absolute path, or empty for the root
 */
record Namespace(String prefix) {
    static final Namespace ROOT = new Namespace("");

    Namespace resolveNamespace(String path) {
        String absolutePath = toAbsolute(path);
        return absolutePath.equals("/") ? ROOT : new Namespace(absolutePath);
    }

    /** @throws IllegalArgumentException if {@code path} is malformed */
    String toAbsolute(String path) {
        RequestConverter.parsePath(path);
        return path.equals("/") && !prefix.isEmpty() ? prefix : prefix + path;
    }

    Op toAbsolute(Op op) {
        return switch (op) {
            case Op.Create create -> toAbsolute(create);
            case Op.SetData set -> new Op.SetData(toAbsolute(set.path()), set.data(), set.version());
            case Op.Delete delete -> new Op.Delete(toAbsolute(delete.path()), delete.version());
            case Op.Check check -> new Op.Check(toAbsolute(check.path()), check.version());
            case Op.Fence fence -> fence;
        };
    }

    Op.Create toAbsolute(Op.Create create) {
        boolean sequential =
                create.mode() == CreateMode.PERSISTENT_SEQUENTIAL || create.mode() == CreateMode.EPHEMERAL_SEQUENTIAL;
        // The path of a sequential node may end with a slash.
        String path = sequential && create.path().endsWith("/") ? prefix + create.path() : toAbsolute(create.path());
        return new Op.Create(path, create.data(), create.mode(), create.acl(), create.ttl());
    }

    /** Returns a path outside this namespace unchanged. */
    String toRelative(String absolutePath) {
        if (absolutePath.equals(prefix)) {
            return "/";
        }
        return absolutePath.startsWith(prefix + "/") ? absolutePath.substring(prefix.length()) : absolutePath;
    }
}
