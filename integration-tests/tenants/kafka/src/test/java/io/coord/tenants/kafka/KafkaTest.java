package io.coord.tenants.kafka;

import static io.coord.tenants.kafka.KafkaCluster.ALL_BROKERS;
import static io.coord.tenants.kafka.KafkaCluster.CHROOT;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.tenants.kafka.KafkaCluster.Controller;
import io.coord.tenants.kafka.KafkaCluster.PartitionState;
import io.coord.tenants.support.ServerImplementation;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.TenantScenario;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ControllerMovedException;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

class KafkaTest {
    private static final String TOPIC = "numbers";

    @TenantScenario
    void electsNewControllerAfterKill(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        KafkaCluster kafka = KafkaCluster.start(testbed, ensemble);
        VerifyingProducer producer = VerifyingProducer.start(testbed, kafka, TOPIC);

        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, CHROOT, () -> readRoles(kafka));
        killAndRestartController(kafka, producer);

        producer.assertNoAcknowledgedRecordLost();
    }

    @TenantScenario
    void fencesSuspendedController(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        KafkaCluster kafka = KafkaCluster.start(testbed, ensemble);
        VerifyingProducer producer = VerifyingProducer.start(testbed, kafka, TOPIC);
        Controller suspended = kafka.readController();

        try (StaleControllerWriter staleWriter = new StaleControllerWriter(ensemble)) {
            kafka.getBroker(suspended.broker()).suspend();
            Controller successor = awaitControllerFailover(kafka, suspended);
            producer.awaitProgress();
            kafka.getBroker(suspended.broker()).resume();

            assertThatExceptionOfType(ControllerMovedException.class)
                    .isThrownBy(() -> staleWriter.rewriteState(new TopicPartition(TOPIC, 0)));
            assertThatExceptionOfType(ControllerMovedException.class).isThrownBy(staleWriter::deleteControllerNode);
            awaitBrokerRejoin(kafka, successor);
        }
        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, CHROOT, () -> readRoles(kafka));

        producer.assertNoAcknowledgedRecordLost();
    }

    @TenantScenario
    void protectsZnodesWithSaslAcls(Testbed testbed) throws Exception {
        Path jaasFile = Files.writeString(testbed.getOrCreateDirectory("sasl").resolve("jaas.conf"), """
                Server { org.apache.zookeeper.server.auth.DigestLoginModule required user_kafka="secret"; };
                Client { org.apache.zookeeper.server.auth.DigestLoginModule required username="kafka" password="secret"; };
                """);
        List<String> jaasFlags = List.of("-Djava.security.auth.login.config=" + jaasFile);
        List<String> digestMd5Settings = List.of(
                "authProvider.sasl=org.apache.zookeeper.server.auth.SASLAuthenticationProvider", "fips-mode=false");
        TenantEnsemble ensemble = TenantEnsemble.start(testbed, digestMd5Settings, jaasFlags);
        KafkaCluster kafka = KafkaCluster.start(testbed, ensemble, List.of("zookeeper.set.acl=true"), jaasFlags);
        VerifyingProducer producer = VerifyingProducer.start(testbed, kafka, TOPIC);

        ZooKeeper unauthenticatedClient = ensemble.getZnodeReader().getClient();
        for (String path : List.of("/controller", "/brokers/ids/1", "/brokers/topics/" + TOPIC)) {
            assertThat(unauthenticatedClient.getACL(CHROOT + path, null))
                    .containsExactlyInAnyOrder(
                            new ACL(Perms.ALL, new Id("sasl", "kafka")), new ACL(Perms.READ, Ids.ANYONE_ID_UNSAFE));
            assertThatExceptionOfType(NoAuthException.class)
                    .isThrownBy(() -> unauthenticatedClient.setData(CHROOT + path, new byte[0], -1));
        }
        // An unauthenticated client cannot list the entire chroot.
        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, CHROOT + "/brokers", () -> readRoles(kafka));
        killAndRestartController(kafka, producer);

        producer.assertNoAcknowledgedRecordLost();
    }

    @TenantScenario
    void keepsRunningDuringMigrationFromZooKeeper(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed, ServerImplementation.ZOOKEEPER);
        KafkaCluster kafka = KafkaCluster.start(testbed, ensemble);
        VerifyingProducer producer = VerifyingProducer.start(testbed, kafka, TOPIC);

        ensemble.assertRolesUnchangedAfter(
                () -> ensemble.replaceServer(ServerImplementation.fromSystemProperty()),
                CHROOT,
                () -> readRoles(kafka));
        // The controller detects a new topic through a watch that it set before the migration.
        kafka.createTopic("after-migration");
        ensemble.assertRolesUnchangedAfter(ensemble::killAndRestartLeader, CHROOT, () -> readRoles(kafka));

        producer.assertNoAcknowledgedRecordLost();
    }

    private static void killAndRestartController(KafkaCluster kafka, VerifyingProducer producer) throws IOException {
        Controller killed = kafka.readController();
        kafka.getBroker(killed.broker()).kill();
        Controller successor = awaitControllerFailover(kafka, killed);
        producer.awaitProgress();

        kafka.getBroker(killed.broker()).start();
        awaitBrokerRejoin(kafka, successor);
    }

    private static Controller awaitControllerFailover(KafkaCluster kafka, Controller previous) throws IOException {
        Set<Integer> otherBrokers =
                ALL_BROKERS.stream().filter(id -> id != previous.broker()).collect(toSet());
        Controller successor = kafka.awaitNewController(previous);
        assertThat(successor.epoch()).isEqualTo(previous.epoch() + 1);
        kafka.awaitRegistered(otherBrokers);
        kafka.awaitIsr(TOPIC, otherBrokers);
        return successor;
    }

    /** Waits until the previous controller has rejoined as an ordinary broker. */
    private static void awaitBrokerRejoin(KafkaCluster kafka, Controller successor) throws IOException {
        kafka.awaitRegistered(ALL_BROKERS);
        kafka.awaitIsr(TOPIC, ALL_BROKERS);
        assertThat(kafka.readController()).isEqualTo(successor);
        assertThat(kafka.readPartitionStates(TOPIC))
                .extracting(PartitionState::controllerEpoch)
                .containsOnly(successor.epoch());
    }

    private static List<?> readRoles(KafkaCluster kafka) throws IOException {
        return List.of(kafka.readController(), kafka.readPartitionStates(TOPIC));
    }
}
