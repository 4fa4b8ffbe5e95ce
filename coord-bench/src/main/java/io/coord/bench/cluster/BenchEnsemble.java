package io.coord.bench.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Server processes on loopback ports, with their data in a temporary directory. */
public final class BenchEnsemble implements AutoCloseable {
    private final DirectoryTree baseDirectory;
    private final PortAllocator portAllocator = new PortAllocator();
    private final List<BenchMember> members = new ArrayList<>();
    private final List<LinkRelay> relays = new ArrayList<>();

    private BenchEnsemble(Path baseDirectory) {
        this.baseDirectory = new DirectoryTree(baseDirectory);
    }

    /**
     * Starts an ensemble and waits until every member is serving.
     *
     * @param logPrefix member N's output is appended to this path followed by {@code -N.log}
     */
    public static BenchEnsemble start(ServerLauncher launcher, Topology topology, Path tempDirectory, Path logPrefix)
            throws IOException {
        BenchEnsemble ensemble = new BenchEnsemble(Files.createTempDirectory(tempDirectory, "ensemble"));
        try {
            ensemble.startMembers(launcher, topology, logPrefix);
            return ensemble;
        } catch (IOException | RuntimeException e) {
            ensemble.close();
            throw e;
        }
    }

    /** Returns the members whose process is alive. */
    public List<BenchMember> getRunningMembers() {
        return members.stream().filter(BenchMember::isRunning).toList();
    }

    public List<InetSocketAddress> getClientAddresses() {
        return getRunningMembers().stream().map(BenchMember::getClientAddress).toList();
    }

    public List<JvmProcess> getJvms() {
        return getRunningMembers().stream().map(BenchMember::getJvm).toList();
    }

    /** Returns the leader, or the standalone server. */
    public BenchMember findLeader() throws IOException {
        return findMember(true);
    }

    public BenchMember findFollower() throws IOException {
        return findMember(false);
    }

    /** Limits each direction of every link between members. The topology must have a link delay, which may be zero. */
    public void setLinkBandwidth(long bitsPerSecond) {
        relays.forEach(relay -> relay.setBandwidth(bitsPerSecond));
    }

    /** Throws if any member has exited, so that no result is reported for an ensemble with missing members. */
    public void requireAllRunning() {
        members.forEach(BenchMember::requireRunning);
    }

    @Override
    public void close() throws IOException {
        members.forEach(BenchMember::stop);
        for (LinkRelay relay : relays) {
            relay.close();
        }
        baseDirectory.delete();
    }

    private BenchMember findMember(boolean isLeader) throws IOException {
        for (BenchMember member : getRunningMembers()) {
            if (member.awaitServing().isLeaderOrStandalone() == isLeader) {
                return member;
            }
        }
        throw new IOException("the ensemble has no " + (isLeader ? "leader" : "follower"));
    }

    private void startMembers(ServerLauncher launcher, Topology topology, Path logPrefix) throws IOException {
        List<String> directLines = new ArrayList<>();
        List<String> relayedLines = new ArrayList<>();
        for (int id = 1; topology.memberCount() > 1 && id <= topology.memberCount(); id++) {
            InetSocketAddress quorumAddress = portAllocator.allocateAddress();
            InetSocketAddress electionAddress = portAllocator.allocateAddress();
            directLines.add(formatServerLine(id, quorumAddress, electionAddress));
            relayedLines.add(formatServerLine(
                    id,
                    addRelay(quorumAddress, topology.linkDelay()),
                    addRelay(electionAddress, topology.linkDelay())));
        }
        for (int id = 1; id <= topology.memberCount(); id++) {
            // A member listens on its real ports, and reaches the others through their relays.
            List<String> serverLines = new ArrayList<>(relayedLines);
            if (!serverLines.isEmpty()) {
                serverLines.set(id - 1, directLines.get(id - 1));
            }
            Path logFile = Path.of(logPrefix + "-" + id + ".log");
            BenchMember member = new BenchMember(
                    id, portAllocator.allocateAddress(), baseDirectory.path().resolve("member" + id), logFile);
            member.initializeDirectory(launcher, topology, serverLines);
            members.add(member);
            member.start();
        }
        for (BenchMember member : members) {
            member.awaitServing();
        }
    }

    private InetSocketAddress addRelay(InetSocketAddress target, Optional<Duration> delay) throws IOException {
        if (delay.isEmpty()) {
            return target;
        }
        LinkRelay relay = LinkRelay.start(portAllocator.allocateAddress(), target, delay.get());
        relays.add(relay);
        return relay.getAddress();
    }

    private static String formatServerLine(int id, InetSocketAddress quorumAddress, InetSocketAddress electionAddress) {
        return "server." + id + "=" + quorumAddress.getAddress().getHostAddress() + ":" + quorumAddress.getPort() + ":"
                + electionAddress.getPort();
    }
}
