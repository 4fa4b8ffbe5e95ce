package io.coord.server.internal.simulation;

import io.coord.zab.internal.simulation.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The initial members of an ensemble, with ids starting at 1.
 *
 * @param observerCount the number of observers, which have the highest ids
 * @param reconfigurable whether clients may change the membership
 * @param usesWildcardAddresses whether each member lists itself with the host 0.0.0.0
 */
record EnsembleTopology(int size, int observerCount, boolean reconfigurable, boolean usesWildcardAddresses) {
    static EnsembleTopology ofVoters(int size) {
        return new EnsembleTopology(size, 0, false, false);
    }

    static EnsembleTopology createRandom(Scheduler scheduler) {
        int size = scheduler.randomElement(List.of(1, 2, 3, 3, 3, 3, 3, 3, 4, 5, 5));
        if (size == 1) {
            return ofVoters(size);
        }
        boolean reconfigurable = scheduler.randomBoolean(0.35);
        int observerCount =
                scheduler.randomBoolean(reconfigurable ? 0.4 : 0.15) ? (int) scheduler.randomBetween(1, size - 1) : 0;
        return new EnsembleTopology(size, observerCount, reconfigurable, scheduler.randomBoolean(0.15));
    }

    static String formatAddress(int id, boolean isObserver) {
        return "member" + id + ".invalid:2888:3888" + (isObserver ? ":observer" : ":participant");
    }

    /** Returns, for each member id, whether the member is an observer. */
    Map<Integer, Boolean> getObserverFlags() {
        Map<Integer, Boolean> observerFlags = new TreeMap<>();
        IntStream.rangeClosed(1, size).forEach(id -> observerFlags.put(id, id > size - observerCount));
        return observerFlags;
    }

    /** Writes {@code myid} and the server list of member {@code localId} to {@code settings}. */
    void writeMemberSettings(Properties settings, int localId) {
        settings.setProperty("myid", Integer.toString(localId));
        if (size > 1) {
            getObserverFlags().forEach((id, isObserver) -> {
                String address = formatAddress(id, isObserver);
                settings.setProperty(
                        "server." + id,
                        usesWildcardAddresses && id == localId ? address.replaceFirst("[^:]*", "0.0.0.0") : address);
            });
        }
        if (reconfigurable) {
            settings.putAll(Map.of("reconfigEnabled", "true", "standaloneEnabled", "false", "skipACL", "yes"));
        }
    }
}
