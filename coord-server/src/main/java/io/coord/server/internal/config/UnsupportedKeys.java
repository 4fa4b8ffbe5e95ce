package io.coord.server.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The ZooKeeper keys that are not among the {@link Settings}, and how coord handles each of them. */
final class UnsupportedKeys {
    enum KeyAction {
        /** Accepted without a warning, because coord does not need the key. */
        IGNORE,
        /** Listed in the warning about keys that have no effect, because coord does not implement the feature. */
        WARN,
        /** Fails the startup, because the operator relies on behavior that coord would not provide. */
        REJECT
    }

    /** The action for a group of keys. A pattern that ends in {@code *} matches by prefix. */
    record KeyRule(KeyAction action, String reason, List<String> patterns) {
        boolean matchesKey(String key) {
            // Match leniently, so that a misspelled security setting is rejected too.
            boolean lenient = action == KeyAction.REJECT;
            String normalizedKey = lenient ? stripPropertyPrefix(key) : key;
            for (String pattern : patterns) {
                int length = pattern.endsWith("*")
                        ? pattern.length() - 1
                        : Math.max(pattern.length(), normalizedKey.length());
                if (normalizedKey.regionMatches(lenient, 0, pattern, 0, length)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The first rule that matches a key applies. */
    static final List<KeyRule> RULES = List.of(
            ignoreKeys(
                    "coord.handshakeTimeoutMs covers the TLS handshake",
                    "ssl.handshakeDetectionTimeoutMillis ssl.quorum.handshakeDetectionTimeoutMillis"),
            ignoreKeys(
                    "coord never performs reverse DNS lookups",
                    "ssl.allowReverseDnsLookup ssl.quorum.allowReverseDnsLookup"),
            ignoreKeys(
                    "members always verify each other's certificates in both directions",
                    "ssl.quorum.clientAuth ssl.quorum.clientHostnameVerification"),
            ignoreKeys(
                    "TLS always uses the JDK provider, and a client certificate always yields an x509 identity",
                    "ssl.sslProvider ssl.quorum.sslProvider ssl.authProvider"),
            ignoreKeys(
                    "members authenticate with a shared secret or TLS",
                    "quorum.auth.learner.* quorum.auth.server.* quorum.auth.kerberos.*"),
            rejectKeys(
                    "would accept peers without TLS; sslQuorum alone enables TLS for all members", "portUnification"),
            rejectKeys(
                    "looks like a security setting, but coord has no such setting",
                    "ssl* secureClientPort* client.portUnification authProvider* quorum.auth.* enforce.auth.* sessionRequireClientSASLAuth coord.peerSecret*"),
            rejectKeys("configures hierarchical quorums, but coord supports only majority quorums", "group.* weight.*"),
            rejectKeys(
                    "configures TLS on an HTTP port, which coord supports only through a proxy",
                    "admin.forceHttps admin.needClientAuth metricsProvider.httpsPort metricsProvider.ssl*"),
            warnAboutKeys("the admin server supports only plain HTTP", "admin.portUnification"),
            warnAboutKeys("JVM metrics are not exported", "metricsProvider.exportJvmInfo"),
            ignoreKeys(
                    "backups require the admin token, and restore is an offline command",
                    "admin.restore.enabled admin.rateLimiterIntervalInMS"),
            warnAboutKeys("a quorum is always a majority of the voters", "oraclePath"),
            warnAboutKeys("the audit log is the SLF4J logger io.coord.audit", "audit.impl.class"),
            warnAboutKeys(
                    "ZooKeeper ignores it too; sessionRequireClientSASLAuth requires SASL", "requireClientAuthScheme"),
            ignoreKeys(
                    "coord.electionTimeoutMs detects an unresponsive peer",
                    "initLimit syncLimit connectToLearnerMasterLimit"),
            ignoreKeys("there is one election algorithm", "electionAlg"),
            ignoreKeys("the server.N line determines the role", "peerType"),
            ignoreKeys("observers always write a log and replicate from the leader", "syncEnabled observerMasterPort"),
            ignoreKeys(
                    "coord manages its peer connections itself",
                    "cnxTimeout tcpKeepAlive electionPortBindRetry quorum.cnxn.threads.size multiAddress.*"),
            ignoreKeys("every member serves clients", "leaderServes"),
            ignoreKeys(
                    "sessions are global, except in read-only mode",
                    "localSessionsEnabled localSessionsUpgradingEnabled"),
            ignoreKeys("the transport is always Netty", "serverCnxnFactory"),
            ignoreKeys("queues are bounded in bytes by coord.maxQueuedBytes", "globalOutstandingLimit"),
            ignoreKeys("jute.maxbuffer bounds the whole request", "jute.maxbuffer.extrasize"),
            ignoreKeys("coord.snapshotLogBytes decides when to take a snapshot", "snapCount snapSizeLimitInKb"),
            ignoreKeys("old files are always purged after a snapshot", "autopurge.purgeInterval"),
            ignoreKeys(
                    "coord has its own file formats",
                    "preAllocSize txnLogSizeLimitInKb snapshot.compression.method snapshot.trust.empty"),
            ignoreKeys("the leader chooses between a diff and a snapshot", "commitLogCount snapshotSizeFactor"),
            ignoreKeys("members always compare digests", "digest.enabled"),
            ignoreKeys(
                    "a server's Kerberos login needs no renewal",
                    "jaasLoginRenew kerberos.kinit kerberos.minReLoginTimeMs"),
            ignoreKeys("ZooKeeper's scripts set it for logging and JMX", "log.* root.logger jmx.log4j.disable"));

    private static final String PROPERTY_PREFIX = "zookeeper.";

    private UnsupportedKeys() {}

    static Optional<KeyRule> findRule(String key) {
        return RULES.stream().filter(rule -> rule.matchesKey(key)).findFirst();
    }

    /** Returns the known key that is closest to {@code key} by edit distance, if any is close enough. */
    static Optional<String> findClosestKey(String key) {
        List<String> candidates = new ArrayList<>();
        Settings.getAll().forEach(setting -> candidates.add(setting.getKey()));
        RULES.forEach(rule -> candidates.addAll(rule.patterns()));
        String normalizedKey = stripPropertyPrefix(key).toLowerCase(Locale.ROOT);
        String memberKey = MemberAddress.KEY_PREFIX + normalizedKey.replaceAll("^.*\\D", "");
        if (!memberKey.equals(MemberAddress.KEY_PREFIX)) {
            candidates.add(memberKey);
        }
        Optional<String> closestKey = Optional.empty();
        int bestDistance = Math.min(3, normalizedKey.length() / 3) + 1;
        for (String candidate : candidates) {
            String normalizedCandidate = candidate.toLowerCase(Locale.ROOT);
            int distance = normalizedCandidate.endsWith("." + normalizedKey)
                    ? 1
                    : computeEditDistance(normalizedKey, normalizedCandidate);
            if (distance < bestDistance) {
                bestDistance = distance;
                closestKey = Optional.of(candidate);
            }
        }
        return closestKey;
    }

    private static int computeEditDistance(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int substitution = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(substitution, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }

    private static String stripPropertyPrefix(String key) {
        return key.startsWith(PROPERTY_PREFIX) ? key.substring(PROPERTY_PREFIX.length()) : key;
    }

    private static KeyRule rejectKeys(String reason, String patterns) {
        return new KeyRule(KeyAction.REJECT, reason, List.of(patterns.split(" ", -1)));
    }

    private static KeyRule warnAboutKeys(String reason, String patterns) {
        return new KeyRule(KeyAction.WARN, reason, List.of(patterns.split(" ", -1)));
    }

    private static KeyRule ignoreKeys(String reason, String patterns) {
        return new KeyRule(KeyAction.IGNORE, reason, List.of(patterns.split(" ", -1)));
    }
}
