package io.coord.testkit.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.faults.RegisterHistory.CallType;
import io.coord.testkit.faults.RegisterHistory.RegisterCall;
import io.coord.testkit.fixture.StockClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** Reads and writes registers, and records each call. */
final class RegisterWorker extends ClientWorker {
    private static final int ANY_VERSION = -1;
    private static final int SEQUENCE_DIGITS = 10;

    private final String name;
    private final Map<String, RegisterHistory> registers;
    private final List<String> paths;
    private int writeCount;

    RegisterWorker(String name, String connectString, long seed, Map<String, RegisterHistory> registers) {
        super(connectString, seed);
        this.name = name;
        this.registers = registers;
        paths = List.copyOf(registers.keySet());
    }

    /** Returns the value of each version of the register at {@code path}, from the children that its writes created. */
    static List<String> readJournal(StockClient client, String path) throws Exception {
        client.sync(path);
        List<String> values = new ArrayList<>(List.of(RegisterHistory.INITIAL_VALUE));
        client.getChildren(path, false).stream()
                .sorted(Comparator.comparing(child -> child.substring(child.length() - SEQUENCE_DIGITS)))
                .forEachOrdered(child -> values.add(child.substring(0, child.length() - SEQUENCE_DIGITS)));
        Stat stat = new Stat();
        assertThat(client.getData(path, false, stat)).asString(UTF_8).isEqualTo(values.get(values.size() - 1));
        assertThat(stat.getVersion()).isEqualTo(values.size() - 1);
        return values;
    }

    @Override
    void runOperation(ZooKeeper client) throws Exception {
        String path = paths.get(random.nextInt(paths.size()));
        switch (random.nextInt(4)) {
            case 0 -> writeRegister(client, path, ANY_VERSION);
            case 1 -> writeRegister(client, path, readRegister(client, path, CallType.READ));
            case 2 -> readRegister(client, path, CallType.READ);
            default -> readRegister(client, path, CallType.READ_AFTER_SYNC);
        }
    }

    private int readRegister(ZooKeeper client, String path, CallType kind) throws Exception {
        long startNanos = System.nanoTime();
        if (kind == CallType.READ_AFTER_SYNC) {
            client.sync(path);
        }
        Stat stat = new Stat();
        String value = new String(client.getData(path, false, stat), UTF_8);
        registers
                .get(path)
                .add(new RegisterCall(
                        kind, client.getSessionId(), startNanos, System.nanoTime(), stat.getVersion(), value));
        return stat.getVersion();
    }

    private void writeRegister(ZooKeeper client, String path, int expectedVersion) throws Exception {
        String value = name + "." + writeCount++ + ".";
        CallType kind = CallType.INDETERMINATE_WRITE;
        int version = expectedVersion;
        long startNanos = System.nanoTime();
        try {
            List<OpResult> results = client.multi(List.of(
                    Op.setData(path, value.getBytes(UTF_8), expectedVersion),
                    Op.create(path + "/" + value, null, Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL)));
            kind = CallType.WRITE;
            version = ((OpResult.SetDataResult) results.get(0)).getStat().getVersion();
        } catch (KeeperException.BadVersionException e) {
            kind = CallType.REJECTED_WRITE;
        } finally {
            registers
                    .get(path)
                    .add(new RegisterCall(kind, client.getSessionId(), startNanos, System.nanoTime(), version, value));
        }
    }
}
