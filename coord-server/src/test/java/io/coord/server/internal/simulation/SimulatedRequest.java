package io.coord.server.internal.simulation;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A simulated client's request. These types are separate from the product's, so that the model shares no code with it.
 */
sealed interface SimulatedRequest {
    int ANY_VERSION = -1;

    /** A request that goes through the log. */
    sealed interface Write extends SimulatedRequest {}

    /** The create modes, in the order of their wire flags. */
    enum Mode {
        PERSISTENT,
        EPHEMERAL,
        SEQUENTIAL,
        EPHEMERAL_SEQUENTIAL,
        CONTAINER,
        TTL;

        static final long TTL_MILLIS = 700;
    }

    record Create(String path, ByteBuffer data, Mode mode) implements Write {}

    record Delete(String path, int version) implements Write {}

    record SetData(String path, ByteBuffer data, int version) implements Write {}

    record CheckVersion(String path, int version) implements Write {}

    record Multi(List<Write> operations) implements Write {}

    /**
     * A membership change.
     *
     * @param joining for each joining member id, whether it joins as an observer
     */
    record Reconfig(Map<Integer, Boolean> joining, Set<Integer> leaving, long version) implements Write {}

    record CloseSession() implements Write {}

    record GetData(String path, boolean watch) implements SimulatedRequest {}

    record Exists(String path, boolean watch) implements SimulatedRequest {}

    record GetChildren(String path, boolean watch) implements SimulatedRequest {}

    record AddWatch(String path, boolean recursive) implements SimulatedRequest {}

    record SetWatches(long relativeZxid, List<ModelWatchSet.Watch> watches) implements SimulatedRequest {}

    record Sync() implements SimulatedRequest {}
}
