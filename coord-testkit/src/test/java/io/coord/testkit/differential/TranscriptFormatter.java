package io.coord.testkit.differential;

import static io.coord.testkit.wire.JuteRecords.read;

import io.coord.testkit.wire.JuteRecords;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.ErrorResponse;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.SyncResponse;
import org.apache.zookeeper.proto.WhoAmIResponse;

/**
 * Normalizes one server's frames into text that is identical for every correct server. A zxid becomes the ordinal of
 * its write, a session id the ordinal of its session, and a set a sorted list. A plausible timestamp is omitted.
 */
final class TranscriptFormatter {
    private static final long TIME_TOLERANCE_MILLIS = 600_000;
    private static final Set<Integer> WRITE_OPCODES = Set.of(
            OpCode.create,
            OpCode.create2,
            OpCode.createContainer,
            OpCode.createTTL,
            OpCode.delete,
            OpCode.setData,
            OpCode.setACL,
            OpCode.multi,
            OpCode.closeSession);

    private final TreeMap<Long, Integer> writeNumbers = new TreeMap<>(Map.of(0L, 0));
    private final Set<Long> sessionCloseZxids = new HashSet<>();
    private final Map<Long, Long> writeTimes = new HashMap<>();
    private final Map<Long, Integer> sessionNumbers = new HashMap<>();

    String formatSessionId(long sessionId) {
        return sessionId == 0
                ? "none"
                : "s" + sessionNumbers.computeIfAbsent(sessionId, unused -> sessionNumbers.size() + 1);
    }

    /**
     * Assigns an ordinal to the reply's zxid if it belongs to a successful write. Call this before formatting the
     * write's events.
     */
    void recordWrite(int opcode, Reply reply) {
        boolean isSuccessfulWrite = WRITE_OPCODES.contains(opcode)
                && reply.code() == Code.OK
                && (opcode != OpCode.multi
                        || JuteRecords.decode(reply.body(), new MultiHeader()).getType() != OpCode.error);
        if (isSuccessfulWrite && reply.zxid() > writeNumbers.lastKey()) {
            writeNumbers.put(reply.zxid(), writeNumbers.size());
            if (opcode == OpCode.closeSession) {
                sessionCloseZxids.add(reply.zxid());
            }
        }
    }

    /**
     * Formats {@code events} in wire order. The events of one session close are sorted, because they arrive in hash
     * table order.
     */
    List<String> formatEvents(List<Event> events) {
        BiPredicate<Event, Event> inSameSessionClose =
                (a, b) -> a.zxid() == b.zxid() && sessionCloseZxids.contains(a.zxid());
        return sortRuns(events, inSameSessionClose, Comparator.comparing(Event::getSummary)).stream()
                .map(event ->
                        "event " + event.getSummary() + " state=" + event.state() + " " + formatExactZxid(event.zxid()))
                .toList();
    }

    String formatReply(int opcode, Reply reply) {
        String header = ScriptCall.getOpcodeName(opcode) + " " + reply.code() + " xid=" + reply.xid() + " "
                + formatHeaderZxid(opcode, reply);
        if (reply.code() != Code.OK) {
            // No client reads the body of an error.
            return header;
        }
        var body = new ByteArrayInputStream(reply.body());
        return header + " " + formatResult(opcode, body) + " " + HexFormat.of().formatHex(body.readAllBytes());
    }

    private String formatHeaderZxid(int opcode, Reply reply) {
        if (reply.zxid() < 0 || opcode == OpCode.auth) {
            return "zxid=" + reply.zxid();
        }
        // Servers consume zxids for different internal entries between writes.
        return "after#" + writeNumbers.floorEntry(reply.zxid()).getValue();
    }

    /**
     * Reads and formats a result whose bytes may differ between servers. Other results stay in {@code body} and are
     * compared byte for byte.
     */
    private String formatResult(int opcode, ByteArrayInputStream body) {
        return switch (opcode) {
            case OpCode.create -> read(body, new CreateResponse()).getPath();
            case OpCode.sync -> String.valueOf(read(body, new SyncResponse()).getPath());
            case OpCode.create2, OpCode.createContainer, OpCode.createTTL -> {
                var created = read(body, new Create2Response());
                yield created.getPath() + " " + formatStat(created.getStat());
            }
            case OpCode.exists, OpCode.setData, OpCode.setACL -> formatStat(read(body, new Stat()));
            case OpCode.getData -> {
                var node = read(body, new GetDataResponse());
                String data = node.getData() == null ? "null" : HexFormat.of().formatHex(node.getData());
                yield "data=" + data + " " + formatStat(node.getStat());
            }
            case OpCode.getACL -> {
                var node = read(body, new GetACLResponse());
                yield formatAcl(node.getAcl()) + " " + formatStat(node.getStat());
            }
            case OpCode.getChildren ->
                formatSorted(read(body, new GetChildrenResponse()).getChildren());
            case OpCode.getChildren2 -> {
                var node = read(body, new GetChildren2Response());
                yield formatSorted(node.getChildren()) + " " + formatStat(node.getStat());
            }
            case OpCode.getEphemerals ->
                formatSorted(read(body, new GetEphemeralsResponse()).getEphemerals());
            case OpCode.whoAmI -> formatSorted(read(body, new WhoAmIResponse()).getClientInfo());
            case OpCode.error -> "error=" + read(body, new ErrorResponse()).getErr();
            case OpCode.multi, OpCode.multiRead -> formatMultiResults(body);
            default -> "";
        };
    }

    private String formatMultiResults(ByteArrayInputStream body) {
        List<String> results = new ArrayList<>();
        MultiHeader header;
        do {
            header = read(body, new MultiHeader());
            String result = header.getDone() ? "done" : formatResult(header.getType(), body);
            results.add("type=" + header.getType() + " err=" + header.getErr() + " " + result);
        } while (!header.getDone());
        return results.toString();
    }

    private String formatStat(Stat stat) {
        return "{created=" + formatExactZxid(stat.getCzxid()) + formatTime(stat.getCzxid(), stat.getCtime())
                + " modified=" + formatExactZxid(stat.getMzxid()) + formatTime(stat.getMzxid(), stat.getMtime())
                + " pzxid=" + formatExactZxid(stat.getPzxid())
                + " version=" + stat.getVersion()
                + " cversion=" + stat.getCversion()
                + " aversion=" + stat.getAversion()
                + " owner=" + formatSessionId(stat.getEphemeralOwner())
                + " length=" + stat.getDataLength()
                + " children=" + stat.getNumChildren() + "}";
    }

    private String formatExactZxid(long zxid) {
        Integer writeNumber = writeNumbers.get(zxid);
        return writeNumber == null ? "zxid:" + zxid : "#" + writeNumber;
    }

    /**
     * Returns an empty string if {@code timeMillis} is near the current time and equals the time seen earlier for
     * {@code zxid}.
     */
    private String formatTime(long zxid, long timeMillis) {
        boolean plausible = Math.abs(System.currentTimeMillis() - timeMillis) < TIME_TOLERANCE_MILLIS
                && writeTimes.computeIfAbsent(zxid, unused -> timeMillis) == timeMillis;
        return plausible ? "" : "@" + timeMillis;
    }

    /**
     * Formats {@code acl} in order. Entries that one {@code auth} entry may have expanded to are sorted, because they
     * arrive in hash table order.
     */
    private static String formatAcl(List<ACL> acl) {
        BiPredicate<ACL, ACL> mayShareAuthEntry = (a, b) -> a.getPerms() == b.getPerms()
                && a.getId().getScheme().equals("digest")
                && b.getId().getScheme().equals("digest");
        return sortRuns(acl, mayShareAuthEntry, Comparator.comparing(ACL::toString)).stream()
                .map(entry -> entry.toString().strip())
                .toList()
                .toString();
    }

    private static String formatSorted(List<?> values) {
        return values.stream()
                .map(value -> value.toString().replace("\n", ""))
                .sorted()
                .toList()
                .toString();
    }

    /** Sorts each run of adjacent values that match {@code inSameRun}, and keeps the order of the runs. */
    private static <T> List<T> sortRuns(List<T> values, BiPredicate<T, T> inSameRun, Comparator<T> comparator) {
        List<T> result = new ArrayList<>(values);
        int start = 0;
        for (int end = 1; end <= result.size(); end++) {
            if (end == result.size() || !inSameRun.test(result.get(start), result.get(end))) {
                result.subList(start, end).sort(comparator);
                start = end;
            }
        }
        return result;
    }
}
