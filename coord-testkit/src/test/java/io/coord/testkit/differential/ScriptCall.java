package io.coord.testkit.differential;

import static java.util.stream.Collectors.joining;

import io.coord.testkit.wire.WireRequest;
import java.util.Arrays;
import java.util.List;
import org.apache.jute.Record;

/** A request with its description for failure messages. */
record ScriptCall(WireRequest request, String description) {
    static ScriptCall of(int opcode, Record... body) {
        String arguments =
                Arrays.stream(body).map(record -> record.toString().strip()).collect(joining());
        return new ScriptCall(WireRequest.of(opcode, body), getOpcodeName(opcode) + "(" + arguments + ")");
    }

    static ScriptCall multi(List<ScriptCall> operations) {
        return new ScriptCall(WireRequest.multi(toRequests(operations)), "multi" + operations);
    }

    static ScriptCall multiRead(List<ScriptCall> operations) {
        return new ScriptCall(WireRequest.multiRead(toRequests(operations)), "multiRead" + operations);
    }

    static WireRequest[] toRequests(List<ScriptCall> calls) {
        return calls.stream().map(ScriptCall::request).toArray(WireRequest[]::new);
    }

    static String getOpcodeName(int opcode) {
        return org.apache.zookeeper.server.Request.op2String(opcode);
    }

    int getOpcode() {
        return request.opcode();
    }

    /** Returns this call with its body truncated or zero-padded to {@code length} bytes. */
    ScriptCall withBodyLength(int length) {
        return new ScriptCall(
                new WireRequest(getOpcode(), Arrays.copyOf(request.body(), length)),
                description + " in " + length + " bytes");
    }

    @Override
    public String toString() {
        return description;
    }
}
