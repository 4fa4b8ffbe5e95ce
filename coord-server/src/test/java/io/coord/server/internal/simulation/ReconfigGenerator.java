package io.coord.server.internal.simulation;

import io.coord.zab.internal.simulation.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Acts as the operator of a reconfigurable ensemble: adds, removes, promotes and demotes members during faults. */
final class ReconfigGenerator {
    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final ClientWorkload workload;

    ReconfigGenerator(SimulatedCluster cluster, ClientWorkload workload) {
        this.cluster = cluster;
        this.workload = workload;
        scheduler = cluster.scheduler;
    }

    /** Sends a reconfig of up to three members from a random client, with other requests pipelined behind it. */
    void sendRandomReconfig() {
        ModelMembership membership = cluster.model.membership;
        Map<Integer, Boolean> joining = new TreeMap<>();
        Set<Integer> leaving = new TreeSet<>();
        for (long remaining = scheduler.randomBetween(0, 3); remaining > 0; remaining--) {
            SimulatedMachine randomMachine = scheduler.randomElement(cluster.machines);
            int id = (scheduler.randomBoolean(0.3) ? cluster.findLeader().orElse(randomMachine) : randomMachine).id;
            if (membership.getObserverFlags().containsKey(id) && scheduler.randomBoolean(0.5)) {
                leaving.add(id);
            } else {
                joining.put(id, scheduler.randomBoolean(0.3));
            }
        }
        long version = scheduler.randomBoolean(0.3) ? membership.getVersion() : SimulatedRequest.ANY_VERSION;
        SimulatedClient client = scheduler.randomElement(cluster.clients);
        client.sendRequests(List.of(new SimulatedRequest.Reconfig(joining, leaving, version)));
        workload.sendBurst(client);
    }

    /**
     * Restarts each member that knows none of the current members. It has no peer to contact until it rereads its
     * static config.
     */
    void restartMembersWithoutKnownPeers() {
        Set<Integer> memberIds = cluster.model.membership.getObserverFlags().keySet();
        for (SimulatedMachine machine : cluster.getMembers()) {
            if (machine.isUp() && memberIds.size() > 1 && !machine.getServer().hasAnyPeerIn(memberIds)) {
                machine.shutDown();
                machine.start();
            }
        }
    }
}
