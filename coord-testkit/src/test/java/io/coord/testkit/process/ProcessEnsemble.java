package io.coord.testkit.process;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;

import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** An ensemble whose members run in separate processes. */
public final class ProcessEnsemble implements AutoCloseable {
    /** On a busy machine, a JVM can take more than a minute to start. */
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

    private final ReservedPorts ports = new ReservedPorts();
    private final List<ServerProcess> members = new ArrayList<>();

    /** Chooses the port to which member {@code fromId} connects in order to reach member {@code toId}. */
    public interface PeerPortMapper {
        int mapPort(int fromId, int toId, int peerPort) throws IOException;
    }

    /** Writes the members' config files without starting the processes. */
    public ProcessEnsemble(Path directory, int memberCount, String settings) throws IOException {
        this(directory, memberCount, settings, (fromId, toId, peerPort) -> peerPort);
    }

    public ProcessEnsemble(Path directory, int memberCount, String settings, PeerPortMapper portMapper)
            throws IOException {
        int[] peerPorts = new int[memberCount + 1];
        int[] electionPorts = new int[memberCount + 1];
        for (int id = 1; id <= memberCount; id++) {
            peerPorts[id] = ports.reservePort();
            electionPorts[id] = ports.reservePort();
        }
        for (int id = 1; id <= memberCount; id++) {
            StringBuilder memberSettings = new StringBuilder(settings);
            for (int toId = 1; toId <= memberCount; toId++) {
                int port = toId == id ? peerPorts[toId] : portMapper.mapPort(id, toId, peerPorts[toId]);
                memberSettings.append("\nserver.%d=127.0.0.1:%d:%d".formatted(toId, port, electionPorts[toId]));
            }
            members.add(new ServerProcess(
                    directory.resolve("member-" + id), id, ports.reservePort(), memberSettings.toString()));
        }
    }

    public List<ServerProcess> getMembers() {
        return members;
    }

    public String getConnectString() {
        return members.stream().map(ServerProcess::getAddress).collect(Collectors.joining(","));
    }

    public void startAll() throws IOException {
        for (ServerProcess member : members) {
            member.start();
        }
        awaitAllServing();
    }

    public void awaitAllServing() {
        awaitWithTimeout()
                .atMost(START_TIMEOUT)
                .until(() ->
                        members.stream().noneMatch(member -> member.queryMode().isEmpty()));
    }

    /** Waits until a member reports {@code mode}, such as {@code leader}, and returns it. */
    public ServerProcess awaitMemberInMode(String mode) {
        return awaitWithTimeout()
                .until(
                        () -> members.stream()
                                .filter(member -> member.queryMode().equals(mode))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    @Override
    public void close() throws IOException {
        members.forEach(ServerProcess::kill);
        ports.close();
    }
}
