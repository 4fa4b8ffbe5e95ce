package io.coord.server.internal.client;

import static io.coord.server.internal.client.RequestBytes.encodeFrame;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.config.ServerConfigBuilder;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpensiveReadThrottlingTest {
    private static final int NODE_COUNT = 50_000;
    private static final int EMPTY_LIST_REPLY_BYTES = 24;

    @Test
    void iterationRunsOneExpensiveReadRoundRobinAndEveryCheapRead() throws Exception {
        try (InMemoryServer server = new InMemoryServer(
                new ServerConfigBuilder().set("dataDir", "target/never-written").build())) {
            List<InMemoryServer.InMemoryClient> clients =
                    Stream.generate(() -> server.new InMemoryClient()).limit(4).toList();
            clients.forEach(client -> client.write(RequestBytes.CONNECT_REQUEST));
            InMemoryServer.InMemoryClient cheapReadClient = clients.get(3);
            cheapReadClient.write(encodeFrame(1, OpCode.CREATE, "/big", "", RequestBytes.OPEN_ACL, 0));
            byte[] createSequential = encodeFrame(1, OpCode.CREATE, "/big/n", "", RequestBytes.OPEN_ACL, 3);
            List<InMemoryServer.InMemoryClient> expensiveReadClients = clients.subList(0, 3);
            server.runUntilIdle();
            expensiveReadClients.forEach(client -> client.write(RequestBytes.encodeFields(
                    Collections.nCopies(NODE_COUNT, createSequential).toArray())));
            server.runUntilIdle();
            clients.forEach(client -> client.received.clear());
            byte[] listRequest = encodeFrame(1, OpCode.GET_EPHEMERALS, "/other");
            expensiveReadClients.forEach(client -> client.write(RequestBytes.encodeFields(
                    Collections.nCopies(10, listRequest).toArray())));

            for (int iteration = 1; iteration <= 9; iteration++) {
                cheapReadClient.received.clear();
                cheapReadClient.write(encodeFrame(1, OpCode.GET_CHILDREN, "/", false));
                server.member.endIteration();
                assertThat(cheapReadClient.received.isReadable()).isTrue();
            }

            // The first traversal ran as soon as its request arrived.
            assertThat(expensiveReadClients)
                    .map(client -> client.received.readableBytes() / EMPTY_LIST_REPLY_BYTES)
                    .containsExactly(4, 3, 3);
        }
    }
}
