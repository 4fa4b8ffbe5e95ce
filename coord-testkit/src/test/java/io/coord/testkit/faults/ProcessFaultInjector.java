package io.coord.testkit.faults;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;

import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Injects one fault at a time into a {@link ProcessEnsemble}, and then repairs it. */
final class ProcessFaultInjector {
    /** Long enough for sessions to expire. */
    private static final int MAX_FAULT_MILLIS = 8_000;

    enum FaultType {
        KILL,
        KILL_ALL,
        PAUSE,
        ISOLATE,
        PARTITION_ONE_LINK,
        BLOCK_OUTBOUND
    }

    private final ProcessEnsemble ensemble;
    private final PartitionProxy proxy;
    private final Random random;
    private final List<FaultType> remainingFaults = new ArrayList<>();

    ProcessFaultInjector(ProcessEnsemble ensemble, PartitionProxy proxy, Random random) {
        this.ensemble = ensemble;
        this.proxy = proxy;
        this.random = random;
    }

    /**
     * Injects and repairs a random fault, and returns its type. Every type is used once before any repeats. The target
     * is the leader more than half of the time.
     */
    FaultType injectNextFault() throws IOException {
        if (remainingFaults.isEmpty()) {
            remainingFaults.addAll(List.of(FaultType.values()));
        }
        FaultType fault = remainingFaults.remove(random.nextInt(remainingFaults.size()));
        List<ServerProcess> members = new ArrayList<>(ensemble.getMembers());
        Collections.shuffle(members, random);
        ServerProcess target = random.nextBoolean() ? ensemble.awaitMemberInMode("leader") : members.get(0);
        members.remove(target);
        switch (fault) {
            case KILL -> killAndRestart(List.of(target));
            case KILL_ALL -> killAndRestart(ensemble.getMembers());
            case PAUSE -> {
                target.pause();
                waitForFaultDuration();
                target.resume();
            }
            case ISOLATE -> {
                members.forEach(peer -> blockBothDirections(target, peer));
                waitForFaultDuration();
                // This also verifies that the members cannot bypass the proxy.
                awaitWithTimeout().until(() -> target.queryMode().isEmpty());
            }
            case PARTITION_ONE_LINK -> {
                blockBothDirections(target, members.get(0));
                waitForFaultDuration();
            }
            case BLOCK_OUTBOUND -> {
                members.forEach(peer -> proxy.blockDirection(getMemberId(target), getMemberId(peer)));
                waitForFaultDuration();
            }
        }
        proxy.unblockAll();
        return fault;
    }

    private void killAndRestart(List<ServerProcess> targets) throws IOException {
        targets.parallelStream().forEach(ServerProcess::kill);
        waitForFaultDuration();
        for (ServerProcess target : targets) {
            target.start();
        }
    }

    private void blockBothDirections(ServerProcess member, ServerProcess peer) {
        proxy.blockDirection(getMemberId(member), getMemberId(peer));
        proxy.blockDirection(getMemberId(peer), getMemberId(member));
    }

    private int getMemberId(ServerProcess member) {
        return ensemble.getMembers().indexOf(member) + 1;
    }

    private void waitForFaultDuration() {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(random.nextInt(MAX_FAULT_MILLIS));
        awaitWithTimeout().until(() -> System.nanoTime() - deadlineNanos >= 0);
    }
}
