package io.coord.tenants.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.tenants.support.Testbed;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;

/** Produces numbered records with acks=all throughout a scenario, and tracks which were acknowledged. */
final class VerifyingProducer implements AutoCloseable {
    private static final Duration SEND_INTERVAL = Duration.ofMillis(50);

    private final Testbed testbed;
    private final String bootstrapServers;
    private final List<TopicPartition> partitions;
    private final KafkaProducer<Integer, Integer> producer;
    private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger nextNumber = new AtomicInteger();
    private final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();

    private VerifyingProducer(Testbed testbed, String bootstrapServers, String topic) {
        this.testbed = testbed;
        this.bootstrapServers = bootstrapServers;
        partitions = KafkaCluster.getPartitions(topic);
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", bootstrapServers, "acks", "all", "request.timeout.ms", 3000),
                new IntegerSerializer(),
                new IntegerSerializer());
    }

    /** Creates {@code topic}, starts producing, and waits until each partition has acknowledged a record. */
    static VerifyingProducer start(Testbed testbed, KafkaCluster kafka, String topic) throws Exception {
        kafka.createTopic(topic);
        VerifyingProducer verifyingProducer = new VerifyingProducer(testbed, kafka.getBootstrapServers(), topic);
        testbed.closeAfterTest(verifyingProducer);
        verifyingProducer.sender.scheduleWithFixedDelay(
                verifyingProducer::sendNextRecord, 0, SEND_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        verifyingProducer.awaitProgress();
        return verifyingProducer;
    }

    void awaitProgress() {
        int firstNumber = nextNumber.get();
        testbed.awaitCondition("every partition acknowledges a new record")
                .untilAsserted(() -> assertThat(acknowledged)
                        .filteredOn(number -> number >= firstNumber)
                        .map(this::getPartition)
                        .containsAll(partitions));
    }

    void assertNoAcknowledgedRecordLost() {
        awaitProgress();
        Set<Integer> unread = new HashSet<>(acknowledged);
        try (KafkaConsumer<Integer, Integer> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", bootstrapServers), new IntegerDeserializer(), new IntegerDeserializer())) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            testbed.awaitCondition("all " + unread.size() + " acknowledged records are read")
                    .untilAsserted(() -> {
                        consumer.poll(Duration.ofSeconds(1)).forEach(record -> unread.remove(record.value()));
                        assertThat(unread).isEmpty();
                    });
        }
    }

    @Override
    public void close() {
        sender.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private void sendNextRecord() {
        int number = nextNumber.getAndIncrement();
        TopicPartition target = getPartition(number);
        producer.send(new ProducerRecord<>(target.topic(), target.partition(), null, number), (_, failure) -> {
            if (failure == null) {
                acknowledged.add(number);
            }
        });
    }

    private TopicPartition getPartition(int number) {
        return partitions.get(number % partitions.size());
    }
}
