package io.coord.bench.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Allocates free loopback ports below the kernel's ephemeral range, so that no outgoing connection binds the port of a
 * stopped member.
 */
final class PortAllocator {
    private static final int MIN_PORT = 12_000;
    private static final int MAX_PORT_EXCLUSIVE = 32_000;

    private int nextPort = ThreadLocalRandom.current().nextInt(MIN_PORT, MAX_PORT_EXCLUSIVE - 1_000);

    InetSocketAddress allocateAddress() throws IOException {
        while (nextPort < MAX_PORT_EXCLUSIVE) {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), nextPort++);
            if (isFree(address)) {
                return address;
            }
        }
        throw new BindException("no free port below " + MAX_PORT_EXCLUSIVE);
    }

    private static boolean isFree(InetSocketAddress address) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address);
            return true;
        } catch (BindException inUse) {
            return false;
        }
    }
}
