package io.coord.testkit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorruptedFrameTest {
    @TempDir
    Path directory;

    @Test
    void bitFlipInEitherDirectionResetsLinkAndWriteIsResent() throws Exception {
        try (PartitionProxy proxy = new PartitionProxy();
                ProcessEnsemble ensemble = new ProcessEnsemble(directory, 3, "", proxy)) {
            ensemble.startAll();
            ServerProcess leader = ensemble.awaitMemberInMode("leader");
            ServerProcess follower = ensemble.awaitMemberInMode("follower");
            int leaderId = ensemble.getMembers().indexOf(leader) + 1;
            int followerId = ensemble.getMembers().indexOf(follower) + 1;

            try (StockClient client = StockClient.connect(follower.getAddress())) {
                // The byte before the path is the last one of its length.
                proxy.flipBitOnce(followerId, leaderId, "/account", -1);
                client.create("/account", "");
                proxy.flipBitOnce(leaderId, followerId, "balance=100", "balance=".length());
                client.setText("/account", "balance=100");
            }

            assertThat(proxy.hasPendingBitFlip()).isFalse();
            assertThat(leader.readOutput()).contains("link to member " + followerId + ", which sent a malformed frame");
            assertThat(follower.readOutput()).contains("link to member " + leaderId + ", which sent a malformed frame");
            for (ServerProcess member : ensemble.getMembers()) {
                try (StockClient client = StockClient.connect(member.getAddress())) {
                    client.sync("/");
                    assertThat(client.getText("/account")).isEqualTo("balance=100");
                }
            }
        }
    }
}
