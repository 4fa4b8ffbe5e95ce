package io.coord.server.internal.member.audit;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.server.internal.member.audit.AuditEvent.Outcome;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the audit log for one connection's writes. Node data and password hashes are never logged. */
public final class ConnectionAuditLogger {
    /** The letter of each permission bit, lowest first. */
    private static final String PERMISSION_LETTERS = "rwcda";

    private static final String PERMISSION_ORDER = "cdrwa";

    private record PendingAuditRecord(WriteRequest operation, String user) {}

    private final long sessionId;
    private final String address;
    private final Set<String> userNames = new LinkedHashSet<>();
    private final ArrayDeque<PendingAuditRecord> pendingWrites = new ArrayDeque<>(1);
    private String user = "";

    public ConnectionAuditLogger(long sessionId, List<Identity> identities) {
        this.sessionId = sessionId;
        address = identities.stream()
                .filter(identity -> identity.scheme().equals(Identity.IP))
                .map(Identity::id)
                .collect(Collectors.joining(","));
        addIdentities(identities);
    }

    public void onWriteSubmitted(WriteRequest operation) {
        if (operation instanceof WriteRequest.Authenticate authenticate) {
            addIdentities(authenticate.identities());
        }
        pendingWrites.add(new PendingAuditRecord(operation, user));
    }

    /** Logs the oldest pending write with its {@code result}. */
    public void onWriteCompleted(RequestResult result) {
        PendingAuditRecord pending = pendingWrites.remove();
        logWrite(pending.user, pending.operation, result);
    }

    /** Logs the pending writes as invoked. They may still be applied, so disconnecting must not hide them. */
    public void onConnectionClosed() {
        pendingWrites.forEach(pending -> logWrite(pending.user, pending.operation, null));
        pendingWrites.clear();
    }

    private void addIdentities(List<Identity> identities) {
        identities.stream()
                .map(Identity::getUserName)
                .filter(name -> !name.isBlank())
                .forEach(userNames::add);
        user = String.join(",", userNames);
    }

    private void logMulti(String userName, WriteRequest.Multi multi, @Nullable RequestResult result) {
        List<RequestResult> results =
                result instanceof RequestResult.MultiResult multiResult ? multiResult.results() : List.of();
        if (result instanceof RequestResult.ErrorResult
                || results.stream().anyMatch(RequestResult.ErrorResult.class::isInstance)) {
            newEvent(userName, "multiOperation").logWithOutcome(Outcome.FAILURE);
            return;
        }
        for (int i = 0; i < multi.operations().size(); i++) {
            logWrite(userName, multi.operations().get(i), result == null ? null : results.get(i));
        }
    }

    private void logWrite(String userName, WriteRequest operation, @Nullable RequestResult result) {
        Outcome outcome = result == null
                ? Outcome.INVOKED
                : result instanceof RequestResult.ErrorResult ? Outcome.FAILURE : Outcome.SUCCESS;
        switch (operation) {
            case WriteRequest.SetData setData ->
                newEvent(userName, "setData").withField("znode", setData.path()).logWithOutcome(outcome);
            case WriteRequest.Create create ->
                newEvent(userName, "create")
                        .withField(
                                "znode",
                                result instanceof RequestResult.CreateResult created ? created.path() : create.path())
                        .withField("znode_type", formatCreateMode(create.mode()))
                        .logWithOutcome(outcome);
            case WriteRequest.Delete delete ->
                newEvent(userName, "delete").withField("znode", delete.path()).logWithOutcome(outcome);
            case WriteRequest.SetAcl setAcl ->
                newEvent(userName, "setAcl")
                        .withField("znode", setAcl.path())
                        .withField("acl", formatAcl(setAcl.acl()))
                        .logWithOutcome(outcome);
            case WriteRequest.Reconfigure _ ->
                newEvent(userName, "reconfig")
                        .withField("znode", "/zookeeper/config")
                        .logWithOutcome(outcome);
            case WriteRequest.Multi multi -> logMulti(userName, multi, result);
            case WriteRequest.Check _,
                    WriteRequest.Authenticate _,
                    WriteRequest.CloseSession _,
                    WriteRequest.Reject _ -> {}
        }
    }

    private AuditEvent newEvent(String userName, String operationName) {
        return new AuditEvent()
                .withSession(sessionId)
                .withField("user", userName)
                .withField("ip", address)
                .withField("operation", operationName);
    }

    private static String formatCreateMode(NodeCreateMode mode) {
        return switch (mode) {
            case TTL -> "persistent_with_ttl";
            case TTL_SEQUENTIAL -> "persistent_sequential_with_ttl";
            default -> mode.name().toLowerCase(Locale.ROOT);
        };
    }

    private static String formatAcl(@Nullable List<AclEntry> acl) {
        return acl == null
                ? ""
                : acl.stream().map(ConnectionAuditLogger::formatAclEntry).collect(Collectors.joining(","));
    }

    private static String formatAclEntry(AclEntry entry) {
        Identity identity = entry.identity();
        // Omit the id of an auth entry: zkCli users write auth:user:password, and the server ignores the id.
        String id = identity.scheme().equals(Identity.AUTH)
                ? ""
                : identity.maskPasswordHash().id();
        StringBuilder text = new StringBuilder(identity.scheme() + ":" + id + ":");
        PERMISSION_ORDER
                .chars()
                .filter(letter -> (entry.permissions() & (1 << PERMISSION_LETTERS.indexOf(letter))) != 0)
                .forEach(text::appendCodePoint);
        return text.toString();
    }
}
