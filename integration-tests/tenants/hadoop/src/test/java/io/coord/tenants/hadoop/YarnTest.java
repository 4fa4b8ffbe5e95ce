package io.coord.tenants.hadoop;

import static io.coord.tenants.hadoop.HaPair.getOtherIndex;
import static org.apache.hadoop.yarn.api.records.YarnApplicationState.ACCEPTED;
import static org.apache.hadoop.yarn.api.records.YarnApplicationState.KILLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.TenantScenario;
import io.coord.tenants.support.Testbed;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

class YarnTest {
    @TenantScenario
    void preservesApplicationsAcrossFailover(Testbed testbed) throws Exception {
        TenantEnsemble ensemble = TenantEnsemble.start(testbed);
        YarnCluster yarn = YarnCluster.start(testbed, ensemble);
        HaPair managers = yarn.createHaPair();
        int initialActive = managers.awaitActiveAndStandby();
        int initialStandby = getOtherIndex(initialActive);
        YarnApplicationClient client = yarn.connect();
        ApplicationId earlyApplication = client.submitApplication("early");
        awaitStates(testbed, client, Map.of("early", ACCEPTED));

        ensemble.assertRolesUnchangedAfter(
                ensemble::killAndRestartLeader, YarnCluster.ELECTION_PATH, managers::getStates);

        yarn.getResourceManager(initialActive).kill();
        managers.awaitActive(initialStandby);
        awaitStates(testbed, client, Map.of("early", ACCEPTED));
        client.killApplication(earlyApplication);
        client.submitApplication("late");
        awaitStates(testbed, client, Map.of("early", KILLED, "late", ACCEPTED));
        yarn.getResourceManager(initialActive).start();
        assertThat(managers.awaitActiveAndStandby()).isEqualTo(initialStandby);

        yarn.getResourceManager(initialStandby).suspend();
        managers.awaitActive(initialActive);
        yarn.getResourceManager(initialStandby).resume();
        assertThat(managers.awaitActiveAndStandby()).isEqualTo(initialActive);
        awaitStates(testbed, client, Map.of("early", KILLED, "late", ACCEPTED));
    }

    /**
     * Waits for the {@code expected} states. YARN reports ACCEPTED or KILLED only after the state store has persisted
     * it.
     */
    private static void awaitStates(
            Testbed testbed, YarnApplicationClient client, Map<String, YarnApplicationState> expected) {
        testbed.awaitCondition("the application states are " + expected)
                .untilAsserted(() -> assertThat(client.getStatesByName()).isEqualTo(expected));
    }
}
