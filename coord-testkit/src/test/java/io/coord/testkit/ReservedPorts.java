package io.coord.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Exposes {@link ReservedPort} to tests in other packages that start servers directly. */
public final class ReservedPorts implements Closeable {
    private final List<ReservedPort> ports = new ArrayList<>();

    public int reservePort() throws IOException {
        ReservedPort port = new ReservedPort();
        ports.add(port);
        port.prepareForBind();
        return port.getPort();
    }

    @Override
    public void close() throws IOException {
        for (ReservedPort port : ports) {
            port.close();
        }
    }
}
