package io.coord.server.internal.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.NodeType;
import io.coord.server.internal.text.TextEscaper;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Formats log entries, sessions and nodes for operators: one line each, with client data escaped and password hashes
 * masked. Scripts depend on these lines, so they contain no class name and no {@code toString()} of a record.
 */
final class EntryFormatter {
    /** In the order of the permission bits. */
    private static final String PERMISSION_LETTERS = "rwcda";

    private EntryFormatter() {}

    static String formatSession(Session session) {
        return formatSession(session.getId()) + " timeout=" + session.getTimeoutMillis() + " "
                + formatIdentities(session.getIdentities());
    }

    static String formatNode(NodeRecord node) {
        NodeStat stat = node.stat();
        NodeType nodeType = node.type();
        String typeSuffix = switch (nodeType.kind()) {
            case PERSISTENT -> "";
            case EPHEMERAL -> " owner=0x" + Long.toHexString(nodeType.getEphemeralOwner());
            case CONTAINER -> " container";
            case TTL -> " ttl=" + nodeType.value();
        };
        return formatPath(node.path()) + " data=" + quoteBytes(node.data()) + " acl=" + formatAcl(node.acl())
                + typeSuffix
                + " version=" + stat.version() + " cversion=" + stat.cversion() + " aversion=" + stat.aversion()
                + " czxid=" + Zxid.toString(stat.czxid()) + " mzxid=" + Zxid.toString(stat.mzxid())
                + " pzxid=" + Zxid.toString(stat.pzxid()) + " ctime=" + Instant.ofEpochMilli(stat.ctime())
                + " mtime=" + Instant.ofEpochMilli(stat.mtime());
    }

    static String formatControlEntry(byte[] entry) {
        QuorumConfig quorumConfig = QuorumConfigCodec.decode(entry);
        return "ensemble " + Long.toHexString(quorumConfig.identity().ensembleId()) + " voters="
                + quorumConfig.membership().voters().keySet();
    }

    static String formatCommand(byte[] bytes, int offset, int length) {
        Command command;
        try {
            command = CommandCodec.decode(bytes, offset, length);
        } catch (DecodeException e) {
            return "unreadable: " + e.getMessage();
        }
        return switch (command) {
            case Command.Write write -> formatSession(write.sessionId()) + " " + formatWriteRequest(write.request());
            case Command.OpenSession open -> formatBindSession("open", open);
            case Command.ResumeSession resume -> formatBindSession("resume", resume);
            case Command.ExpireSession expire -> formatSession(expire.sessionId()) + " expire";
            case Command.DeleteExpiredNode delete -> "reap " + formatPath(delete.path());
            case Command.UpdateSettings update -> formatSettings(update.settings());
            case Command.Reconfigure _ -> "Reconfigure";
        };
    }

    private static String formatWriteRequest(WriteRequest request) {
        return switch (request) {
            case WriteRequest.Create create ->
                "create " + formatPath(create.path()) + " data=" + quoteBytes(create.data()) + " acl="
                        + formatAcl(create.acl()) + " mode=" + create.mode()
                        + (create.ttlMillis() > 0 ? " ttl=" + create.ttlMillis() : "");
            case WriteRequest.SetData update ->
                "setData " + formatPath(update.path()) + " data=" + quoteBytes(update.data()) + " version="
                        + update.version();
            case WriteRequest.SetAcl update ->
                "setAcl " + formatPath(update.path()) + " acl=" + formatAcl(update.acl()) + " version="
                        + update.version();
            case WriteRequest.Delete delete -> "delete " + formatPath(delete.path()) + " version=" + delete.version();
            case WriteRequest.Check check -> "check " + formatPath(check.path()) + " version=" + check.version();
            case WriteRequest.Multi multi ->
                multi.operations().stream()
                        .map(EntryFormatter::formatWriteRequest)
                        .collect(Collectors.joining("; ", "multi [", "]"));
            case WriteRequest.Authenticate authenticate ->
                "authenticate " + formatIdentities(authenticate.identities());
            case WriteRequest.Reject reject -> "reject " + reject.error();
            case WriteRequest.Reconfigure _ -> "Reconfigure";
            case WriteRequest.CloseSession _ -> "CloseSession";
        };
    }

    private static String formatBindSession(String verb, Command.BindSession bind) {
        return formatSession(bind.sessionId()) + " " + verb + " timeout=" + bind.timeoutMillis() + " "
                + formatIdentities(bind.identities());
    }

    private static String formatSettings(ReplicatedSettings settings) {
        return escapeBytes("Rules[version=" + settings.version()
                + ", enforceQuota=" + settings.enforceQuota()
                + ", skipAcl=" + settings.skipAcl()
                + ", ttlEnabled=" + settings.ttlEnabled()
                + ", maxNeverUsedMillis=" + settings.maxNeverUsedMillis()
                + ", extraSchemes=" + settings.extraSchemes()
                + ", maxIdentities=" + settings.maxIdentities()
                + ", showsMembership=" + settings.showsMembership() + "]");
    }

    private static String formatSession(long id) {
        return "session 0x" + Long.toHexString(id);
    }

    private static String formatAcl(@Nullable List<AclEntry> acl) {
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (AclEntry entry : acl == null ? List.<AclEntry>of() : acl) {
            StringBuilder letters = new StringBuilder();
            for (int bit = 0; bit < PERMISSION_LETTERS.length(); bit++) {
                if ((entry.permissions() & (1 << bit)) != 0) {
                    letters.append(PERMISSION_LETTERS.charAt(bit));
                }
            }
            text.add(formatIdentity(entry.identity()) + ":" + letters);
        }
        return text.toString();
    }

    private static String formatIdentities(List<Identity> identities) {
        return identities.stream().map(EntryFormatter::formatIdentity).collect(Collectors.joining(",", "[", "]"));
    }

    /** Omits the id for the auth scheme, where it is ignored and some clients set it to {@code user:password}. */
    private static String formatIdentity(Identity identity) {
        String id = identity.scheme().equals(Identity.AUTH)
                ? ""
                : identity.maskPasswordHash().id();
        return escapeBytes(identity.scheme() + ":" + id);
    }

    private static String formatPath(NodePath path) {
        return quoteBytes(path.getBytes());
    }

    private static String quoteBytes(@Nullable ByteSlice data) {
        return data == null ? "null" : quoteBytes(data.toByteArray());
    }

    private static String quoteBytes(byte @Nullable [] bytes) {
        return bytes == null ? "null" : '"' + TextEscaper.escapeBytes(bytes) + '"';
    }

    private static String escapeBytes(String text) {
        return TextEscaper.escapeBytes(text.getBytes(UTF_8));
    }
}
