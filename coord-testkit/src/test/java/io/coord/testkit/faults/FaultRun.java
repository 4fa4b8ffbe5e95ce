package io.coord.testkit.faults;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.faults.LockHistory.LockHold;
import io.coord.testkit.faults.RegisterHistory.CallType;
import io.coord.testkit.faults.RegisterHistory.RegisterCall;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The test of the Maven profile {@code faults}. After a failure, the members' data and logs remain in the directory
 * that it prints.
 */
class FaultRun {
    private static final Duration DURATION = Duration.parse(System.getProperty("faults.duration", "PT10M"));
    private static final long SEED = Long.getLong("faults.seed", System.nanoTime());
    /** Enough registers to keep each journal within the ZooKeeper client's maximum reply size. */
    private static final long REGISTER_COUNT = 3 + DURATION.toMinutes() / 2;

    private static final int WRITES_BETWEEN_FAULTS = 200;

    private final Random random = new Random(SEED);
    private final Map<String, RegisterHistory> registers = new TreeMap<>();
    private final LockHistory lockHistory = new LockHistory();
    private final List<ClientWorker> workers = new ArrayList<>();
    private final List<Future<Void>> workerFutures = new ArrayList<>();
    private final Map<ProcessFaultInjector.FaultType, Integer> faultCounts = new TreeMap<>();

    @AutoClose("shutdownNow")
    private final ExecutorService executor = Executors.newCachedThreadPool();

    @Test
    void registersAreLinearizableAndLockIsExclusiveUnderFaults(
            @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
        System.out.printf("Faults for %s with seed %d in %s%n", DURATION, SEED, directory);
        try (PartitionProxy proxy = new PartitionProxy();
                ProcessEnsemble ensemble = new ProcessEnsemble(directory, 3, "coord.snapshotLogBytes=100000", proxy)) {
            ensemble.startAll();
            startWorkers(ensemble);
            ProcessFaultInjector faultInjector = new ProcessFaultInjector(ensemble, proxy, random);
            for (long deadlineNanos = System.nanoTime() + DURATION.toNanos(); System.nanoTime() - deadlineNanos < 0; ) {
                faultCounts.merge(faultInjector.injectNextFault(), 1, Integer::sum);
                awaitRecovery(ensemble);
            }
            workers.forEach(ClientWorker::stop);
            for (Future<Void> worker : workerFutures) {
                worker.get(1, TimeUnit.MINUTES);
            }
            printReport();
            verifyHistories(ensemble);
        }
    }

    /**
     * Starts the workers. Those with a single member in their connect string cannot fail over, so their sessions can
     * expire.
     */
    private void startWorkers(ProcessEnsemble ensemble) throws Exception {
        try (StockClient client = StockClient.connect(ensemble.getConnectString())) {
            for (int i = 0; i < REGISTER_COUNT; i++) {
                registers.put(client.create("/register-" + i, RegisterHistory.INITIAL_VALUE), new RegisterHistory());
            }
        }
        for (ServerProcess member : ensemble.getMembers()) {
            for (String connectString : List.of(member.getAddress(), ensemble.getConnectString())) {
                workers.add(new RegisterWorker("w" + workers.size(), connectString, random.nextLong(), registers));
            }
            workers.add(new LockWorker(member.getAddress(), random.nextLong(), lockHistory));
        }
        workers.forEach(worker -> workerFutures.add(executor.submit(worker)));
    }

    private void awaitRecovery(ProcessEnsemble ensemble) throws Exception {
        for (ServerProcess member : ensemble.getMembers()) {
            member.requireAlive();
        }
        ensemble.awaitAllServing();
        for (Future<Void> worker : workerFutures) {
            if (worker.isDone()) {
                worker.get();
            }
        }
        long targetWriteCount = countCalls(CallType.WRITE) + WRITES_BETWEEN_FAULTS;
        awaitWithTimeout()
                .pollInterval(Duration.ofMillis(200))
                .until(() -> countCalls(CallType.WRITE) >= targetWriteCount);
    }

    private void verifyHistories(ProcessEnsemble ensemble) throws Exception {
        assertThat(lockHistory.streamHolds()).isNotEmpty();
        assertThat(lockHistory.findViolations()).isEmpty();
        for (ServerProcess member : ensemble.getMembers()) {
            try (StockClient client = StockClient.connect(member.getAddress())) {
                for (Map.Entry<String, RegisterHistory> register : registers.entrySet()) {
                    List<String> journal = RegisterWorker.readJournal(client, register.getKey());
                    assertThat(register.getValue().findViolations(journal))
                            .as("%s at %s", register.getKey(), member.getAddress())
                            .isEmpty();
                }
            }
            assertThat(member.readOutput()).doesNotContain(" ERROR ");
        }
    }

    private void printReport() {
        System.out.printf(
                "Faults: %s%nCalls: %s%nLock holds: %d, of which %d ended with a disconnection%nExpired sessions: %d%n",
                faultCounts,
                streamCalls().collect(Collectors.groupingBy(RegisterCall::kind, TreeMap::new, Collectors.counting())),
                lockHistory.streamHolds().count(),
                lockHistory.streamHolds().filter(LockHold::endedByDisconnect).count(),
                workers.stream().mapToInt(ClientWorker::getExpiredSessionCount).sum());
    }

    private long countCalls(CallType kind) {
        return streamCalls().filter(call -> call.kind() == kind).count();
    }

    private Stream<RegisterCall> streamCalls() {
        return registers.values().stream().flatMap(RegisterHistory::streamCalls);
    }
}
