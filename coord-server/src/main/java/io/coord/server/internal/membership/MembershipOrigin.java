package io.coord.server.internal.membership;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.api.Membership;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The origin of a membership, stored as the membership's payload.
 *
 * @param requestZxid the zxid of the reconfig that requested it, or 0
 */
record MembershipOrigin(Source source, long requestZxid) {
    static final MembershipOrigin STATIC_CONFIG = new MembershipOrigin(Source.STATIC_CONFIG, 0);

    /** The version that ZooKeeper gives the initial membership when reconfig is enabled. */
    private static final long FIRST_DYNAMIC_VERSION = 1L << 32;

    /** The codes are written to the log, so they must not change. */
    enum Source {
        BOOTSTRAP(0),
        BOOTSTRAP_WITH_RECONFIG(1),
        STANDALONE(2),
        STATIC_CONFIG(3),
        RECONFIG(4);

        private final byte code;

        Source(int code) {
            this.code = (byte) code;
        }
    }

    static MembershipOrigin forBootstrap(ServerConfig config) {
        Source ensembleSource =
                config.get(Settings.RECONFIG_ENABLED) ? Source.BOOTSTRAP_WITH_RECONFIG : Source.BOOTSTRAP;
        return new MembershipOrigin(config.isStandalone() ? Source.STANDALONE : ensembleSource, 0);
    }

    static MembershipOrigin of(Membership membership) {
        ByteBuffer payload = ByteBuffer.wrap(membership.payload());
        if (!payload.hasRemaining()) {
            return new MembershipOrigin(Source.BOOTSTRAP, 0);
        }
        byte code = payload.get();
        Source source = Arrays.stream(Source.values())
                .filter(candidate -> candidate.code == code)
                .findAny()
                .orElseThrow(
                        () -> new CoordException("this release cannot decode a membership with origin code " + code));
        return new MembershipOrigin(source, payload.getLong());
    }

    byte[] toPayload() {
        return ByteBuffer.allocate(1 + Long.BYTES)
                .put(source.code)
                .putLong(requestZxid)
                .array();
    }

    boolean isReconfig() {
        return source == Source.RECONFIG;
    }

    boolean isBootstrap() {
        return source != Source.STATIC_CONFIG && source != Source.RECONFIG;
    }

    boolean isStandalone() {
        return source == Source.STANDALONE;
    }

    /** Returns the version that clients see for a membership that took effect at {@code zxid}. */
    long getVersion(long zxid) {
        return switch (source) {
            case BOOTSTRAP, STANDALONE -> 0;
            case BOOTSTRAP_WITH_RECONFIG -> FIRST_DYNAMIC_VERSION;
            case STATIC_CONFIG, RECONFIG -> zxid;
        };
    }
}
