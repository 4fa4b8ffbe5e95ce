package io.coord.server.internal.migration;

import io.coord.core.internal.tree.NodeType;
import java.util.Optional;
import java.util.Set;

/** Encodes and decodes ZooKeeper's {@code ephemeralOwner} field, which also marks container and TTL nodes. */
final class EphemeralOwnerCodec {
    private static final long CONTAINER_MARKER = Long.MIN_VALUE;
    private static final long TTL_MARKER = 0xFFL << 56;
    /** The TTL marker that only ZooKeeper 3.5.3 used. */
    private static final long LEGACY_TTL_MARKER = Long.MIN_VALUE;

    private EphemeralOwnerCodec() {}

    static long encode(NodeType nodeType) {
        return switch (nodeType.kind()) {
            case PERSISTENT, EPHEMERAL -> nodeType.value();
            case CONTAINER -> CONTAINER_MARKER;
            case TTL -> encodeTtl(nodeType.value());
        };
    }

    static long encodeTtl(long ttlMillis) {
        return TTL_MARKER | ttlMillis;
    }

    /** Returns the node type, or empty for an ephemeral node whose session is not in {@code sessionIds}. */
    static Optional<NodeType> decode(long ephemeralOwner, Set<Long> sessionIds) {
        if (ephemeralOwner == 0) {
            return Optional.of(NodeType.PERSISTENT);
        }
        if (ephemeralOwner == CONTAINER_MARKER) {
            return Optional.of(NodeType.CONTAINER);
        }
        if (sessionIds.contains(ephemeralOwner)) {
            return Optional.of(NodeType.ephemeral(ephemeralOwner));
        }
        long ttlMillis = ephemeralOwner & NodeType.MAX_TTL_MILLIS;
        boolean isTtl = ttlMillis > 0
                && (ephemeralOwner - ttlMillis == TTL_MARKER || ephemeralOwner - ttlMillis == LEGACY_TTL_MARKER);
        return isTtl ? Optional.of(NodeType.ttl(ttlMillis)) : Optional.empty();
    }
}
