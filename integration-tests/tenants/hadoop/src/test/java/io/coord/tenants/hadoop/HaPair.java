package io.coord.tenants.hadoop;

import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STOPPING;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceTarget;
import org.apache.hadoop.ipc.RPC;

/** Queries the HA state of two daemons, with indexes 0 and 1, as {@code haadmin} and {@code rmadmin} do. */
final class HaPair {
    private static final int RPC_TIMEOUT_MILLIS = 5000;
    private static final int CHECK_INTERVAL_MILLIS = 100;

    private final Testbed testbed;
    private final List<HAServiceTarget> daemons;
    private final Configuration clientConfig = new Configuration();

    HaPair(Testbed testbed, List<HAServiceTarget> daemons) {
        this.testbed = testbed;
        this.daemons = daemons;
        clientConfig.setInt("ipc.client.connect.retry.interval", 10);
    }

    static int getOtherIndex(int daemonIndex) {
        return 1 - daemonIndex;
    }

    List<HAServiceState> getStates() {
        return List.of(getState(0), getState(1));
    }

    /** Waits until one daemon is active and the other is standby, and returns the index of the active one. */
    int awaitActiveAndStandby() {
        return testbed.awaitCondition("one daemon is active and the other is standby")
                .until(this::getStates, states -> states.containsAll(List.of(ACTIVE, STANDBY)))
                .indexOf(ACTIVE);
    }

    void awaitActive(int daemonIndex) {
        testbed.awaitCondition("daemon " + daemonIndex + " is active").until(() -> getState(daemonIndex) == ACTIVE);
    }

    /** Polls both daemons until the scenario ends, and then fails it if both were ever active. */
    void startSplitBrainCheck() {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
        ScheduledFuture<?> check = executor.scheduleWithFixedDelay(
                this::assertAtMostOneActive, 0, CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        testbed.closeAfterTest(() -> {
            executor.shutdown();
            if (check.isDone() && !check.isCancelled()) {
                check.get();
            }
        });
    }

    /** Queries daemon 0 twice, because a failover between two queries would otherwise look like two active daemons. */
    private void assertAtMostOneActive() {
        assertThat(getState(0) == ACTIVE && getState(1) == ACTIVE && getState(0) == ACTIVE)
                .as("both daemons are active")
                .isFalse();
    }

    /** Returns the daemon's HA state, or {@code STOPPING} if it does not respond. */
    private HAServiceState getState(int daemonIndex) {
        try {
            HAServiceProtocol proxy = daemons.get(daemonIndex).getProxy(clientConfig, RPC_TIMEOUT_MILLIS);
            try {
                return proxy.getServiceStatus().getState();
            } finally {
                RPC.stopProxy(proxy);
            }
        } catch (IOException unreachable) {
            return STOPPING;
        }
    }
}
