package io.coord.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * A free loopback port, reserved by a socket that is bound but never listens.
 *
 * <p>Linux allows a server to listen on the same port, so the reservation lasts even while the member is down. macOS
 * and Windows do not, so there the port is released just before the member first starts.
 */
final class ReservedPort implements Closeable {
    static final String HOST = "127.0.0.1";

    private final SocketChannel reservationSocket = SocketChannel.open();
    private final InetSocketAddress address;
    private final boolean shareable;

    ReservedPort() throws IOException {
        try {
            reservationSocket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            reservationSocket.bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0));
            address = (InetSocketAddress) reservationSocket.getLocalAddress();
            shareable = canBindListener(address);
        } catch (IOException e) {
            reservationSocket.close();
            throw e;
        }
    }

    int getPort() {
        return address.getPort();
    }

    String getAddress() {
        return HOST + ":" + getPort();
    }

    /** Releases the reservation if the platform does not allow a server to listen while it is held. */
    void prepareForBind() throws IOException {
        if (!shareable) {
            reservationSocket.close();
        }
    }

    @Override
    public void close() throws IOException {
        reservationSocket.close();
    }

    private static boolean canBindListener(InetSocketAddress address) throws IOException {
        try (ServerSocketChannel probeSocket = ServerSocketChannel.open()) {
            probeSocket.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
            return true;
        } catch (BindException e) {
            return false;
        }
    }
}
