package io.coord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemberStatusSampleTest {
    private static final int TIMEOUT_MILLIS = 30_000;

    @Test
    void keepsSrvrResultIfMntrFails() throws Exception {
        try (ServerSocket leader = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            leader.setSoTimeout(TIMEOUT_MILLIS);
            CompletableFuture<MemberStatusSample> sample =
                    CompletableFuture.supplyAsync(() -> MemberStatusSample.sampleMember(
                            "a", (InetSocketAddress) leader.getLocalSocketAddress(), TIMEOUT_MILLIS));

            try (Socket socket = leader.accept()) {
                assertThat(socket.getInputStream().readNBytes(4))
                        .asString(UTF_8)
                        .isEqualTo("srvr");
                socket.getOutputStream().write("Zxid: 0x7\nMode: leader\n".getBytes(UTF_8));
            }
            try (Socket socket = leader.accept()) {
                assertThat(socket.getInputStream().readNBytes(4))
                        .asString(UTF_8)
                        .isEqualTo("mntr");
                socket.setSoLinger(true, 0); // Closing then resets the connection.
            }

            assertThat(sample.get().mode()).isEqualTo("leader");
            assertThat(sample.get().zxid()).isEqualTo("0x7");
            assertThat(sample.get().syncedFollowerCount()).isEmpty();
        }
    }
}
