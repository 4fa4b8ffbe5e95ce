package io.coord.bench.scenario;

import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.load.RequestSource;
import io.coord.bench.load.RequestTemplate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;

/**
 * The nodes, sessions and requests of a simulated Kafka cluster. Partition {@code p} is led by broker {@code p %
 * brokerCount}, its only writer, so that its version is always known.
 */
final class SimulatedKafkaCluster implements AutoCloseable {
    static final String BROKER_IDS = "/brokers/ids";

    /** Kafka's default {@code zookeeper.session.timeout.ms}. */
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(18);

    /** Kafka's default {@code zookeeper.max.in.flight.requests}. */
    static final int MAX_IN_FLIGHT = 10;

    private static final int PARTITIONS_PER_BROKER = 200;
    private static final int WATCHES_PER_BROKER = 50;

    /** An update of a watched partition is followed by a read that sets the watch again. */
    private static final double REQUESTS_PER_UPDATE = 1 + (double) WATCHES_PER_BROKER / PARTITIONS_PER_BROKER;

    private static final int NO_PARTITION = -1;

    private final int brokerCount;
    private final KeySpace brokerIds;
    private final KeySpace topics;
    private final KeySpace partitionStates;
    private final RequestTemplate isrUpdate;
    /** Separate from {@link #isrUpdate}, because the controller runs on another thread and templates are mutable. */
    private final RequestTemplate leaderUpdate;

    private final RequestTemplate watchRequest;
    private final LoadGenerator brokers;
    private final int[] versions;
    private final int[] triggeredWatches;
    private final SplittableRandom random = new SplittableRandom(1);

    SimulatedKafkaCluster(ScenarioContext context, int brokerCount) throws IOException {
        this.brokerCount = brokerCount;
        brokerIds = KeySpace.of(BROKER_IDS + "/####", brokerCount);
        partitionStates = context.createNodes(
                KeySpace.of("/brokers/topics/topic-####/partitions/##/state", brokerCount * PARTITIONS_PER_BROKER));
        topics = partitionStates.getLevels().get(2);
        context.createNodes(KeySpace.single(BROKER_IDS));
        KeySpace controllerEpoch = context.createNodes(KeySpace.single("/controller_epoch"));
        isrUpdate = RequestTemplate.fencedSetData(
                controllerEpoch, partitionStates, context.getOptions().getDataBytes());
        leaderUpdate = RequestTemplate.fencedSetData(
                controllerEpoch, partitionStates, context.getOptions().getDataBytes());
        watchRequest = RequestTemplate.watchData(partitionStates);
        versions = new int[partitionStates.getKeyCount()];
        triggeredWatches = new int[brokerCount];
        Arrays.fill(triggeredWatches, NO_PARTITION);

        brokers = context.openSessions(brokerCount, SESSION_TIMEOUT);
        RequestTemplate registerRequest =
                RequestTemplate.create(brokerIds, context.getOptions().getDataBytes(), CreateMode.EPHEMERAL);
        brokers.sendRequests(registerRequest.toSequentialSource(), 1, brokerCount);
        brokers.sendRequests(
                (out, broker, sequence) ->
                        watchRequest.append(out, getPartitionId(broker, sequence % WATCHES_PER_BROKER)),
                WATCHES_PER_BROKER,
                (long) brokerCount * WATCHES_PER_BROKER);
    }

    /** Sends updates from every broker in a closed loop. */
    void runClosedLoop(Duration duration, ReplyListener listener) throws IOException {
        brokers.runClosedLoop(this::appendNextRequest, MAX_IN_FLIGHT, duration, listener);
    }

    static double toUpdateRate(double requestRate) {
        return requestRate / REQUESTS_PER_UPDATE;
    }

    void runAtFixedRate(double updatesPerSecond, Duration duration, ReplyListener listener) throws IOException {
        brokers.runAtFixedRate(this::appendNextRequest, updatesPerSecond * REQUESTS_PER_UPDATE, duration, listener);
    }

    /** Reads the state that a new controller loads, and watches the brokers and topics as Kafka's controller does. */
    void loadControllerState(LoadGenerator controller) throws IOException {
        for (KeySpace watched : List.of(brokerIds, topics)) {
            KeySpace parent = watched.getLevels().get(1);
            controller.sendRequests(RequestTemplate.getChildren(parent).toSequentialSource(), 1, 1);
            controller.sendRequests(
                    RequestTemplate.watchData(watched).toSequentialSource(), MAX_IN_FLIGHT, watched.getKeyCount());
        }
        controller.sendRequests(
                RequestTemplate.getData(partitionStates).toSequentialSource(),
                MAX_IN_FLIGHT,
                partitionStates.getKeyCount());
    }

    /** Crashes the brokers with the highest ids. */
    void crashBrokers(int count) throws IOException {
        brokers.abandonSessions(count);
    }

    /** Writes a new leader, through {@code controller}, for each partition of the crashed brokers. */
    void reassignPartitions(LoadGenerator controller, int crashedCount) throws IOException {
        var leaderlessPartitions = IntStream.range(0, partitionStates.getKeyCount())
                .filter(partition -> partition % brokerCount >= brokerCount - crashedCount)
                .iterator();
        RequestSource leaderUpdates =
                (out, _, _) -> appendStateUpdate(leaderUpdate, out, leaderlessPartitions.nextInt());
        controller.sendRequests(leaderUpdates, MAX_IN_FLIGHT, (long) crashedCount * PARTITIONS_PER_BROKER);
    }

    @Override
    public void close() throws IOException {
        brokers.close();
    }

    private void appendNextRequest(ByteBuffer out, int broker, int sequence) {
        if (triggeredWatches[broker] != NO_PARTITION) {
            watchRequest.append(out, triggeredWatches[broker]);
            triggeredWatches[broker] = NO_PARTITION;
            return;
        }
        int index = random.nextInt(PARTITIONS_PER_BROKER);
        appendStateUpdate(isrUpdate, out, getPartitionId(broker, index));
        if (index < WATCHES_PER_BROKER) {
            triggeredWatches[broker] = getPartitionId(broker, index);
        }
    }

    private void appendStateUpdate(RequestTemplate write, ByteBuffer out, int partition) {
        write.appendAtVersion(out, partition, versions[partition]++);
    }

    private int getPartitionId(int broker, int index) {
        return index * brokerCount + broker;
    }
}
