package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.wire.WireClient;

/** The role of the member whose disk fails. */
enum DiskFaultTarget {
    FOLLOWER(3),
    LEADER(3),
    STANDALONE(1);

    final int ensembleSize;

    DiskFaultTarget(int ensembleSize) {
        this.ensembleSize = ensembleSize;
    }

    /**
     * Waits until the connection of {@code client} closes. Its pending write may get a reply only in an ensemble, where
     * the other members can commit it.
     */
    void assertDisconnected(WireClient client) {
        assertThat(client.readUntilClosed()).hasSizeLessThanOrEqualTo(this == STANDALONE ? 0 : 1);
    }
}
