package io.coord.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.bench.load.RequestTemplate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LinkRelayTest {
    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void forwardsBytesInBothDirectionsBeforeClosing() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        byte[] data = RequestTemplate.generateData(300_000);
        try (ServerSocket target = new ServerSocket(0, 1, loopback);
                LinkRelay relay = LinkRelay.start(
                        new InetSocketAddress(loopback, 0),
                        (InetSocketAddress) target.getLocalSocketAddress(),
                        Duration.ofMillis(1));
                Socket clientSocket = new Socket(loopback, relay.getAddress().getPort())) {
            clientSocket.getOutputStream().write(data);
            try (Socket targetSocket = target.accept()) {
                targetSocket
                        .getOutputStream()
                        .write(targetSocket.getInputStream().readNBytes(data.length));
            }

            assertThat(clientSocket.getInputStream().readAllBytes()).isEqualTo(data);
        }
    }
}
