package io.coord.testkit.differential;

import io.coord.testkit.differential.ScriptStep.RestoreWatches;
import io.coord.testkit.differential.ScriptStep.Send;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.proto.SetWatches2;

/**
 * Runs a script against one server. All replies of a step are read before the next step starts, and a watch event
 * precedes every reply that follows its cause, so each connection's frames have only one valid order.
 */
final class ScriptRunner {
    private final String address;
    private final TranscriptFormatter formatter = new TranscriptFormatter();
    private final Map<ScriptUser, WireClient> openClients = new EnumMap<>(ScriptUser.class);
    private final Map<ScriptUser, WireClient> closedClients = new EnumMap<>(ScriptUser.class);
    private final List<TranscriptLine> transcript = new ArrayList<>();
    private int startedStepCount;

    /** A frame or connection event that {@code user} observed after {@code stepCount} steps had started. */
    record TranscriptLine(int stepCount, ScriptUser user, String text) {}

    /** A reply, with the watch events that preceded it. */
    private record ReplyWithEvents(int opcode, List<Event> events, Reply reply) {}

    private ScriptRunner(String address) {
        this.address = address;
    }

    /** Starts a server, runs {@code script} against it, reads its whole tree and returns the transcript. */
    static List<TranscriptLine> runScript(List<ScriptStep> script, Supplier<ServerUnderTest> server) {
        try (ServerUnderTest target = server.get()) {
            return new ScriptRunner(target.address()).runSteps(script);
        }
    }

    private List<TranscriptLine> runSteps(List<ScriptStep> script) {
        try {
            for (ScriptStep step : script) {
                startedStepCount++;
                runStep(step);
            }
            List.copyOf(openClients.keySet()).forEach(this::disconnect);
            readWholeTree();
        } catch (UncheckedIOException | AssertionError e) {
            // Timeouts and malformed replies are mismatches too, and are shrunk like any other.
            appendLine(ScriptUser.SUPER, "aborted script on " + address + ": " + e);
        } finally {
            openClients.values().forEach(WireClient::close);
        }
        return transcript;
    }

    private void runStep(ScriptStep step) {
        if (step instanceof Send send) {
            sendAndRecord(send.user(), send.calls());
        } else if (step instanceof RestoreWatches watches) {
            sendAndRecord(watches.user(), List.of(createSetWatchesCall(watches)));
        } else if (openClients.containsKey(step.user())) {
            disconnect(step.user());
        }
    }

    private ScriptCall createSetWatchesCall(RestoreWatches restore) {
        WireClient previousClient = closedClients.get(restore.user());
        long zxid = previousClient == null ? 0 : previousClient.getLastZxid();
        if (restore.persistentPaths().isEmpty() && restore.recursivePaths().isEmpty()) {
            return ScriptCall.of(
                    OpCode.setWatches,
                    new SetWatches(zxid, restore.dataPaths(), restore.existsPaths(), restore.childPaths()));
        }
        return ScriptCall.of(
                OpCode.setWatches2,
                new SetWatches2(
                        zxid,
                        restore.dataPaths(),
                        restore.existsPaths(),
                        restore.childPaths(),
                        restore.persistentPaths(),
                        restore.recursivePaths()));
    }

    private void disconnect(ScriptUser user) {
        // Reading any reply also reads the watch events that are still in flight.
        sendAndRecord(user, List.of(ScriptCall.of(OpCode.whoAmI)));
        closeConnection(user);
    }

    private void closeConnection(ScriptUser user) {
        WireClient client = openClients.remove(user);
        if (client != null) {
            client.close();
            closedClients.put(user, client);
        }
    }

    private WireClient getOrConnect(ScriptUser user) {
        if (!openClients.containsKey(user)) {
            WireClient previousClient = closedClients.get(user);
            WireClient client =
                    previousClient == null ? WireClient.connect(address) : previousClient.resumeSession(address);
            openClients.put(user, client);
            String sessionLabel = formatter.formatSessionId(client.getSessionId());
            appendLine(
                    user,
                    "connected to " + sessionLabel + " with timeout "
                            + client.getConnectResponse().getTimeOut());
            user.credentials.forEach(
                    credentials -> sendAndRecord(user, List.of(CallGenerator.newAuthCall("digest", credentials))));
        }
        return openClients.get(user);
    }

    private List<ReplyWithEvents> sendAndRecord(ScriptUser user, List<ScriptCall> calls) {
        WireClient client = getOrConnect(user);
        client.send(ScriptCall.toRequests(calls));
        List<ReplyWithEvents> results = new ArrayList<>();
        for (ScriptCall call : calls) {
            Optional<Reply> reply = client.tryReadReply();
            if (reply.isEmpty()) {
                break;
            }
            formatter.recordWrite(call.getOpcode(), reply.get());
            results.add(new ReplyWithEvents(call.getOpcode(), client.drainEvents(), reply.get()));
        }
        for (ReplyWithEvents result : results) {
            formatter.formatEvents(result.events()).forEach(event -> appendLine(user, event));
            appendLine(user, formatter.formatReply(result.opcode(), result.reply()));
        }
        if (results.size() < calls.size() || endsConnection(results.get(results.size() - 1))) {
            appendLine(
                    user,
                    "closed by the server after " + client.readUntilClosed().size() + " more frames");
            closeConnection(user);
            if (calls.get(calls.size() - 1).getOpcode() == OpCode.closeSession) {
                closedClients.remove(user);
            }
        }
        return results;
    }

    private static boolean endsConnection(ReplyWithEvents result) {
        return result.opcode() == OpCode.closeSession
                || result.reply().code() == Code.AUTHFAILED
                || result.reply().code() == Code.UNIMPLEMENTED;
    }

    private void readWholeTree() {
        Deque<String> paths = new ArrayDeque<>(List.of("/"));
        while (!paths.isEmpty()) {
            String path = paths.pop();
            appendLine(ScriptUser.SUPER, "final state of " + path);
            List<ReplyWithEvents> results = sendAndRecord(
                    ScriptUser.SUPER,
                    List.of(
                            ScriptCall.of(OpCode.getChildren, new GetChildrenRequest(path, false)),
                            ScriptCall.of(OpCode.getData, new GetDataRequest(path, false)),
                            ScriptCall.of(OpCode.getACL, new GetACLRequest(path))));
            results.get(0).reply().decodeBody(new GetChildrenResponse()).getChildren().stream()
                    .sorted()
                    .map(name -> (path.equals("/") ? "/" : path + "/") + name)
                    // The config node describes the deployment, and only coord may be an ensemble here.
                    .filter(child -> !child.equals(ZooDefs.CONFIG_NODE))
                    .forEach(paths::add);
        }
    }

    private void appendLine(ScriptUser user, String text) {
        transcript.add(new TranscriptLine(startedStepCount, user, text));
    }
}
