package io.coord.tenants.kafka;

import io.coord.tenants.support.TenantEnsemble;
import kafka.controller.LeaderIsrAndControllerEpoch;
import kafka.zk.KafkaZkClient;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Time;
import org.apache.zookeeper.client.ZKClientConfig;
import scala.collection.immutable.Map;

/**
 * Performs a controller's writes through Kafka's own client, with the controller epoch that was current at
 * construction. A resumed broker usually detects its session expiry before it writes, so it would not reliably exercise
 * fencing.
 */
final class StaleControllerWriter implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 30_000;

    private final KafkaZkClient client;
    private final int epochVersion;

    StaleControllerWriter(TenantEnsemble ensemble) {
        client = KafkaZkClient.apply(
                ensemble.getConnectString() + KafkaCluster.CHROOT,
                /* isSecure= */ false,
                /* sessionTimeoutMs= */ TIMEOUT_MILLIS,
                /* connectionTimeoutMs= */ TIMEOUT_MILLIS,
                /* maxInFlightRequests= */ 1,
                Time.SYSTEM,
                "stale-writer",
                new ZKClientConfig(),
                /* metricGroup= */ "tenants",
                /* metricType= */ "stale-writer",
                /* createChrootIfNecessary= */ false,
                /* enableEntityConfigControllerCheck= */ false);
        epochVersion = client.getControllerEpoch().get()._2().getVersion();
    }

    /** Writes the state of {@code partition} back unchanged, so that only the epoch check can reject the write. */
    void rewriteState(TopicPartition partition) {
        LeaderIsrAndControllerEpoch state =
                client.getTopicPartitionState(partition).get();
        client.setTopicPartitionStatesRaw(new Map.Map1<>(partition, state), epochVersion)
                .head()
                .maybeThrow();
    }

    /** Deletes /controller, as a resigning controller does. */
    void deleteControllerNode() {
        client.deleteController(epochVersion);
    }

    @Override
    public void close() {
        client.close();
    }
}
