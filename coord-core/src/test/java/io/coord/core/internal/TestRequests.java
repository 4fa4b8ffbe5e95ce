package io.coord.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Static factories for requests and their fields. */
final class TestRequests {
    static final Identity ALICE = Identity.fromDigestCredentials("alice:secret".getBytes(UTF_8));
    static final List<AclEntry> ALICE_ONLY_ACL = List.of(new AclEntry(AclEntry.ALL, ALICE));

    /** Enables TTL nodes, quota enforcement and extra ACL schemes, and sets {@code maxNeverUsedMillis} to 500. */
    static final Command ENABLE_ALL_FEATURES = new Command.UpdateSettings(new ReplicatedSettings(
            1, true, false, true, 500, Set.of("sasl", "x509", "token"), 4, true, ReplicatedSettings.UNLIMITED));

    private TestRequests() {}

    static NodePath path(String path) {
        return NodePath.of(path);
    }

    static List<NodePath> paths(String... paths) {
        return Stream.of(paths).map(NodePath::of).toList();
    }

    static ByteSlice data(String text) {
        return text == null ? null : ByteSlice.of(text.getBytes(UTF_8));
    }

    static List<AclEntry> worldAcl(int permissions) {
        return List.of(new AclEntry(permissions, Identity.ANYONE));
    }

    static WriteRequest create(String path) {
        return create(path, NodeCreateMode.PERSISTENT);
    }

    static WriteRequest create(String path, NodeCreateMode mode) {
        return new WriteRequest.Create(path(path), data(""), AclEntry.OPEN, mode, -1);
    }

    static WriteRequest createWithData(String path, String text) {
        return new WriteRequest.Create(path(path), data(text), AclEntry.OPEN, NodeCreateMode.PERSISTENT, -1);
    }

    static WriteRequest createWithAcl(String path, List<AclEntry> acl) {
        return new WriteRequest.Create(path(path), data(""), acl, NodeCreateMode.PERSISTENT, -1);
    }

    static WriteRequest createWithTtl(String path, long ttlMillis) {
        return new WriteRequest.Create(path(path), data(""), AclEntry.OPEN, NodeCreateMode.TTL, ttlMillis);
    }

    static WriteRequest setData(String path, String text) {
        return new WriteRequest.SetData(path(path), data(text), WriteRequest.ANY_VERSION);
    }

    static WriteRequest setAcl(String path, List<AclEntry> acl) {
        return new WriteRequest.SetAcl(path(path), acl, WriteRequest.ANY_VERSION);
    }

    static WriteRequest delete(String path) {
        return new WriteRequest.Delete(path(path), WriteRequest.ANY_VERSION);
    }

    static ReadRequest watchExists(String path) {
        return new ReadRequest.Exists(path(path), true);
    }

    static ReadRequest watchData(String path) {
        return new ReadRequest.GetData(path(path), true);
    }

    static ReadRequest watchChildren(String path) {
        return new ReadRequest.GetChildren(path(path), true);
    }
}
