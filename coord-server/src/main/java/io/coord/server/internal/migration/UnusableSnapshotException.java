package io.coord.server.internal.migration;

import java.io.IOException;

/** Thrown if a ZooKeeper snapshot is incomplete or corrupt, in which case an older one may be usable. */
final class UnusableSnapshotException extends IOException {
    UnusableSnapshotException(String message) {
        super(message);
    }
}
