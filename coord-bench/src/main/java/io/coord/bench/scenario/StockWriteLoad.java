package io.coord.bench.scenario;

import io.coord.bench.load.KeySpace;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.MetricValue;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** One stock client per key, each with a pipeline of writes. Unlike the load generator, they time out and reconnect. */
final class StockWriteLoad {
    private static final int MAX_IN_FLIGHT = 16;
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(10);

    /** What happens while the clients write. */
    @FunctionalInterface
    interface Period {
        void run() throws Exception;
    }

    record Result(long writeCount, Duration duration, long electionCount, int disconnectCount) {
        MetricValue getRate() {
            return MetricValue.ofRate("Result", writeCount, duration);
        }

        String describeDisruptions() {
            return "elections: " + electionCount + ", disconnects: " + disconnectCount;
        }
    }

    private final byte[] data;
    private final LongAdder writeCount = new LongAdder();
    private volatile boolean running = true;

    private StockWriteLoad(int dataBytes) {
        data = RequestTemplate.generateData(dataBytes);
    }

    static Result run(ScenarioContext context, KeySpace keys, int dataBytes, Duration duration) throws Exception {
        return run(context, keys, dataBytes, () -> Thread.sleep(duration));
    }

    static Result run(ScenarioContext context, KeySpace keys, int dataBytes, Period period) throws Exception {
        long epoch = context.getOrStartEnsemble().findLeader().awaitServing().getEpoch();
        StockWriteLoad load = new StockWriteLoad(dataBytes);
        try (CuratorClients clients = CuratorClients.connect(context, keys.getKeyCount(), SESSION_TIMEOUT)) {
            Stopwatch stopwatch = Stopwatch.start();
            for (int i = 0; i < MAX_IN_FLIGHT * keys.getKeyCount(); i++) {
                int key = i % keys.getKeyCount();
                load.writeRepeatedly(
                        clients.getClients().get(key).getZookeeperClient().getZooKeeper(), keys.getPath(key));
            }
            try {
                period.run();
            } finally {
                load.running = false;
            }
            long writeCount = load.writeCount.sum();
            Duration duration = stopwatch.getElapsed();
            long lastEpoch =
                    context.getOrStartEnsemble().findLeader().awaitServing().getEpoch();
            return new Result(writeCount, duration, lastEpoch - epoch, clients.getDisconnectCount());
        }
    }

    private void writeRepeatedly(ZooKeeper client, String path) {
        client.setData(
                path,
                data,
                -1,
                (code, _, _, _) -> {
                    if (code == KeeperException.Code.OK.intValue()) {
                        writeCount.increment();
                    }
                    if (running && client.getState().isAlive()) {
                        writeRepeatedly(client, path);
                    }
                },
                null);
    }
}
