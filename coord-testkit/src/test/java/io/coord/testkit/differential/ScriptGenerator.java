package io.coord.testkit.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.testkit.differential.ScriptStep.Disconnect;
import io.coord.testkit.differential.ScriptStep.RestoreWatches;
import io.coord.testkit.differential.ScriptStep.Send;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetDataRequest;

/** Generates a random script. It depends only on the seed, never on a server's replies. */
final class ScriptGenerator {
    private static final List<String> QUOTA_PATHS = List.of("/q", "/q", "/q/a");

    private final SeededRandom random;
    private final ArgumentGenerator arguments;
    private final CallGenerator unrestrictedCalls;
    private final CallGenerator wellFormedCalls;
    private final CallGenerator quotaCalls;
    private final List<ScriptStep> script = new ArrayList<>();
    private int operationCount;

    private ScriptGenerator(long seed) {
        random = new SeededRandom(seed);
        // Each script has its own error rates, so that some build deep trees while others mostly get rejections.
        arguments = new ArgumentGenerator(
                random, List.of("/a", "/a", "/b"), random.nextChoice(1, 5, 20), random.nextChoice(3, 20, 50));
        unrestrictedCalls = new CallGenerator(arguments);
        wellFormedCalls = new CallGenerator(arguments.withoutEdgeCases());
        quotaCalls = new CallGenerator(arguments.withoutEdgeCases().withRootPaths("/q"));
    }

    /** Returns a script of at least {@code minOperationCount} operations. */
    static List<ScriptStep> generateScript(long seed, int minOperationCount) {
        var generator = new ScriptGenerator(seed);
        while (generator.operationCount < minOperationCount) {
            generator.addRandomSteps();
        }
        return List.copyOf(generator.script);
    }

    private void addRandomSteps() {
        ScriptUser user = random.nextElement(List.of(ScriptUser.values()));
        int percentile = random.nextInt(100);
        if (percentile < 62) {
            addSendStep(user, unrestrictedCalls.nextCall());
        } else if (percentile < 72) {
            addStep(new Send(user, random.nextList(2, random.nextChoice(4, 8, 40), this::nextPipelinedCall)));
        } else if (percentile < 82) {
            // Not pipelined, because ZooKeeper lets pipelined writes exceed a hard limit.
            addSendStep(user, quotaCalls.nextWrite());
        } else if (percentile < 87) {
            addQuotaSteps(random.nextElement(QUOTA_PATHS));
        } else if (percentile < 91) {
            addSendStep(user, unrestrictedCalls.nextUnpipelinedCall());
        } else if (percentile < 94) {
            addReconnectSteps(user);
        } else if (percentile < 97) {
            List<ScriptCall> calls = random.nextList(0, 3, this::nextPipelinedCall);
            calls.add(ScriptCall.of(OpCode.closeSession));
            addStep(new Send(user, calls));
        } else {
            ScriptCall call = wellFormedCalls.nextCall();
            addSendStep(user, call.withBodyLength(random.nextInt(call.request().body().length + 8)));
        }
    }

    /**
     * Returns a call other than setACL, because ZooKeeper checks the writes behind a setACL against the old or the new
     * ACL nondeterministically.
     */
    private ScriptCall nextPipelinedCall() {
        ScriptCall call = wellFormedCalls.nextCall();
        return call.getOpcode() == OpCode.setACL ? nextPipelinedCall() : call;
    }

    private void addReconnectSteps(ScriptUser user) {
        addStep(new Disconnect(user));
        ScriptUser otherUser = ScriptUser.values()[(user.ordinal() + 1) % ScriptUser.values().length];
        random.nextList(0, 6, unrestrictedCalls::nextWrite).forEach(call -> addSendStep(otherUser, call));
        addStep(new RestoreWatches(
                user,
                nextPaths(4),
                nextPaths(3),
                nextPaths(4),
                nextPaths(random.nextInt(2)),
                nextPaths(random.nextInt(2))));
    }

    private List<String> nextPaths(int maxCount) {
        return random.nextList(0, maxCount, () -> random.nextBoolean(5) ? "/" : arguments.nextValidPath());
    }

    /** Adds the requests that zkCli's setquota, delquota or listquota sends. */
    private void addQuotaSteps(String path) {
        switch (random.nextInt(6)) {
            case 0, 1 -> {
                addCreateStep(Quotas.quotaPath("/q"), "");
                addCreateStep(Quotas.quotaPath(path), "");
                addCreateStep(Quotas.limitPath(path), nextQuotaLimits());
                addCreateStep(Quotas.statPath(path), "count=0,bytes=0");
            }
            case 2 -> {
                var request = new SetDataRequest(
                        Quotas.limitPath(path), nextQuotaLimits().getBytes(UTF_8), -1);
                addSendStep(ScriptUser.SUPER, ScriptCall.of(OpCode.setData, request));
            }
            case 3 -> {
                for (String nodePath : List.of(Quotas.limitPath(path), Quotas.statPath(path), Quotas.quotaPath(path))) {
                    addSendStep(ScriptUser.SUPER, ScriptCall.of(OpCode.delete, new DeleteRequest(nodePath, -1)));
                }
            }
            default ->
                addSendStep(
                        ScriptUser.SUPER,
                        ScriptCall.of(OpCode.getData, new GetDataRequest(Quotas.statPath(path), true)));
        }
    }

    private String nextQuotaLimits() {
        var limits = new StatsTrack();
        limits.setCount(random.nextChoice(-1, 1));
        limits.setBytes(random.nextChoice(-1, 5));
        limits.setCountHardLimit(random.nextChoice(-1, 0, 2, 4));
        limits.setByteHardLimit(random.nextChoice(-1, 0, 10, 30));
        return limits.toString();
    }

    private void addCreateStep(String path, String data) {
        addSendStep(
                ScriptUser.SUPER,
                ScriptCall.of(OpCode.create, new CreateRequest(path, data.getBytes(UTF_8), Ids.OPEN_ACL_UNSAFE, 0)));
    }

    private void addSendStep(ScriptUser user, ScriptCall call) {
        addStep(new Send(user, call));
    }

    private void addStep(ScriptStep step) {
        script.add(step);
        operationCount += step.getOperationCount();
    }
}
