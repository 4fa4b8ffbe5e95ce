package io.coord.tenants.kafka;

import static io.coord.tenants.support.TenantEnsemble.SESSION_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.JavaCommandBuilder;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** Three brokers under a chroot, with access to the state in their znodes. */
final class KafkaCluster {
    static final String CHROOT = "/kafka";
    static final Set<Integer> ALL_BROKERS = Set.of(1, 2, 3);

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int PARTITION_COUNT = 3;

    record Controller(int broker, int epoch) {}

    record PartitionState(int leader, int controllerEpoch, Set<Integer> isr) {}

    private final Testbed testbed;
    private final TenantEnsemble ensemble;
    private final Map<Integer, ChildProcess> brokers = new HashMap<>();
    private final List<String> addresses = new ArrayList<>();

    private KafkaCluster(Testbed testbed, TenantEnsemble ensemble) {
        this.testbed = testbed;
        this.ensemble = ensemble;
    }

    static KafkaCluster start(Testbed testbed, TenantEnsemble ensemble) throws IOException {
        return start(testbed, ensemble, List.of(), List.of());
    }

    /** Starts the brokers and waits until all have registered and elected a controller. */
    static KafkaCluster start(Testbed testbed, TenantEnsemble ensemble, List<String> settings, List<String> jvmFlags)
            throws IOException {
        KafkaCluster cluster = new KafkaCluster(testbed, ensemble);
        for (int id : ALL_BROKERS) {
            cluster.startBroker(id, settings, jvmFlags);
        }
        cluster.awaitRegistered(ALL_BROKERS);
        testbed.awaitCondition("a controller is elected")
                .until(() -> cluster.readController().broker() > 0);
        return cluster;
    }

    static List<TopicPartition> getPartitions(String topic) {
        return IntStream.range(0, PARTITION_COUNT)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    ChildProcess getBroker(int id) {
        return brokers.get(id);
    }

    String getBootstrapServers() {
        return String.join(",", addresses);
    }

    /** Creates {@code topic} so that every broker has a replica of each partition and leads one partition. */
    void createTopic(String topic) throws Exception {
        Map<Integer, List<Integer>> replicas = Map.of(0, List.of(1, 2, 3), 1, List.of(2, 3, 1), 2, List.of(3, 1, 2));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", getBootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic(topic, replicas))).all().get();
        }
        awaitIsr(topic, ALL_BROKERS);
    }

    /** Returns the current controller. Its broker id is 0 if there is none. */
    Controller readController() throws IOException {
        return new Controller(
                readJson("/controller").path("brokerid").asInt(),
                readJson("/controller_epoch").asInt());
    }

    Controller awaitNewController(Controller previous) {
        return testbed.awaitCondition("another broker is the controller")
                .until(this::readController, next -> next.broker() > 0 && next.broker() != previous.broker());
    }

    List<PartitionState> readPartitionStates(String topic) throws IOException {
        List<PartitionState> states = new ArrayList<>();
        for (int partition = 0; partition < PARTITION_COUNT; partition++) {
            JsonNode state = readJson("/brokers/topics/" + topic + "/partitions/" + partition + "/state");
            List<Integer> isr = new ArrayList<>();
            state.path("isr").forEach(broker -> isr.add(broker.asInt()));
            states.add(new PartitionState(
                    state.path("leader").asInt(), state.path("controller_epoch").asInt(), Set.copyOf(isr)));
        }
        return states;
    }

    void awaitIsr(String topic, Set<Integer> expected) {
        testbed.awaitCondition("the ISR of every partition is " + expected)
                .untilAsserted(() -> assertThat(readPartitionStates(topic)).allSatisfy(state -> {
                    assertThat(state.isr()).isEqualTo(expected);
                    assertThat(state.leader()).isIn(expected);
                }));
    }

    void awaitRegistered(Set<Integer> expected) {
        testbed.awaitCondition("the registered brokers are " + expected)
                .untilAsserted(() -> assertThat(ensemble.getZnodeReader().readChildren(CHROOT + "/brokers/ids"))
                        .map(Integer::valueOf)
                        .hasSameElementsAs(expected));
    }

    private JsonNode readJson(String path) throws IOException {
        return JSON.readTree(ensemble.getZnodeReader().readText(CHROOT + path));
    }

    private void startBroker(int id, List<String> extraSettings, List<String> jvmFlags) throws IOException {
        String name = "broker-" + id;
        String address = testbed.reserveAddress();
        List<String> settings = new ArrayList<>(List.of(
                "broker.id=" + id,
                "listeners=PLAINTEXT://" + address,
                "log.dirs=data",
                "zookeeper.connect=" + ensemble.getConnectString() + CHROOT,
                "zookeeper.session.timeout.ms=" + SESSION_TIMEOUT.toMillis(),
                "zookeeper.connection.timeout.ms=30000",
                "min.insync.replicas=2",
                // Leaders are to move only because of a fault.
                "auto.leader.rebalance.enable=false",
                // Its buffer would take a third of the heap.
                "log.cleaner.enable=false"));
        settings.addAll(extraSettings);
        Path configFile = Files.write(testbed.getOrCreateDirectory(name).resolve("server.properties"), settings);
        ChildProcess broker = testbed.createProcess(
                name,
                JavaCommandBuilder.forDistribution("kafka")
                        .addFlags(jvmFlags)
                        .buildCommand("kafka.Kafka", configFile.toString()));
        broker.start();
        brokers.put(id, broker);
        addresses.add(address);
    }
}
