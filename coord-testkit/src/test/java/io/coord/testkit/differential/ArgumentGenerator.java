package io.coord.testkit.differential;

import io.coord.testkit.wire.DigestIdentities;
import java.util.List;
import java.util.Locale;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.jspecify.annotations.Nullable;

/**
 * Generates random arguments from small ranges, so that operations often access the same nodes.
 *
 * @param rootPaths the top-level nodes under which paths are generated
 * @param edgeCasePercent the percentage of arguments that are malformed or edge cases
 * @param restrictedAclPercent the percentage of ACLs that are not {@code OPEN_ACL_UNSAFE}
 */
record ArgumentGenerator(SeededRandom random, List<String> rootPaths, int edgeCasePercent, int restrictedAclPercent) {
    private static final List<String> NAMES = List.of("a", "ab");
    static final List<String> EDGE_CASE_PATHS = List.of(
            "",
            " ",
            "/",
            "/",
            "//",
            "a",
            "a/a",
            "/a/",
            "//a",
            "/a//a",
            "/a/.",
            "/a/..",
            "/a/./a",
            "/a/...",
            "/.a",
            "/a/ ",
            "/a/\0",
            "/\0/a",
            "/a/\u001f",
            "/a/\u007f",
            "/a/\u009f",
            "/a/\u00a0",
            "/a/\u00e9",
            "/a/\ud7ff",
            "/a/\uf8ff",
            "/a/\uf900",
            "/a/\uffef",
            "/a/\ufff0",
            "/a/\ud83d\ude00",
            "/missing/a/",
            "/zookeeper",
            "/zookeeper/",
            "/zookeeper/a",
            "/zookeeper/quota");
    private static final List<Id> IDS = List.of(
            Ids.ANYONE_ID_UNSAFE,
            Ids.ANYONE_ID_UNSAFE,
            Ids.AUTH_IDS,
            DigestIdentities.createDigestId("alice:a"),
            DigestIdentities.createDigestId("bob:b"),
            DigestIdentities.createDigestId("carol:c"),
            new Id("ip", "127.0.0.1"),
            new Id("ip", "127.0.0.0/8"),
            new Id("ip", "127.0.0.2/31"),
            new Id("ip", "192.0.2.1"));
    private static final List<Id> EDGE_CASE_IDS = List.of(
            new Id("world", "someone"),
            new Id("auth", "ignored"),
            new Id("auth", null),
            new Id("digest", "alice"),
            new Id("digest", "alice:"),
            new Id("digest", ":hash"),
            new Id("digest", "alice:a:b"),
            new Id("digest", "alice:a:"),
            new Id("ip", "localhost"),
            new Id("ip", "127.0.0"),
            new Id("ip", "127.0.0.256"),
            new Id("ip", "127.0.0.1/33"),
            new Id("ip", "127.0.0.1/"),
            new Id("ip", "0.0.0.0/0"),
            new Id("ip", "::1"),
            new Id("ip", "2001:db8::/32"),
            new Id("ip", "::/0"),
            new Id("super", ""),
            new Id("unknown", "a"),
            new Id("", ""),
            new Id(null, "a"));

    ArgumentGenerator withRootPaths(String... newRootPaths) {
        return new ArgumentGenerator(random, List.of(newRootPaths), edgeCasePercent, restrictedAclPercent);
    }

    ArgumentGenerator withoutEdgeCases() {
        return new ArgumentGenerator(random, rootPaths, 0, restrictedAclPercent);
    }

    boolean nextIsEdgeCase() {
        return random.nextBoolean(edgeCasePercent);
    }

    String nextPath() {
        return nextIsEdgeCase() ? random.nextElement(EDGE_CASE_PATHS) : nextValidPath();
    }

    String nextValidPath() {
        var path = new StringBuilder(random.nextElement(rootPaths));
        for (int depth = random.nextChoice(0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3); depth > 0; depth--) {
            path.append('/').append(random.nextElement(NAMES));
        }
        if (random.nextBoolean(5)) {
            path.append(String.format(Locale.ROOT, "%010d", random.nextInt(6)));
        }
        return path.toString();
    }

    byte @Nullable [] nextData() {
        return random.nextBoolean(15) ? null : random.nextLetters(random.nextChoice(0, 1, 2, 3, 8, 20));
    }

    int nextVersion() {
        return nextIsEdgeCase()
                ? random.nextChoice(-2, Integer.MIN_VALUE, Integer.MAX_VALUE)
                : random.nextChoice(-1, -1, -1, -1, -1, 0, 0, 1, 2);
    }

    @Nullable
    List<ACL> nextAcl() {
        if (nextIsEdgeCase()) {
            return random.nextBoolean(10) ? null : nextEdgeCaseAcl();
        }
        return random.nextBoolean(restrictedAclPercent)
                ? random.nextList(1, 4, () -> nextAclEntry(IDS))
                : Ids.OPEN_ACL_UNSAFE;
    }

    /**
     * Returns an edge-case ACL. An entry with a null field is returned alone, because ZooKeeper throws when it compares
     * two of them.
     */
    private List<ACL> nextEdgeCaseAcl() {
        List<ACL> acl = random.nextList(0, 2, () -> nextAclEntry(random.nextBoolean(70) ? EDGE_CASE_IDS : IDS));
        return acl.stream()
                .filter(entry ->
                        entry.getId().getScheme() == null || entry.getId().getId() == null)
                .findFirst()
                .map(List::of)
                .orElse(acl);
    }

    private ACL nextAclEntry(List<Id> ids) {
        int permissions = nextIsEdgeCase()
                ? random.nextChoice(0, 32, 99, -1)
                : random.nextChoice(Perms.ALL, Perms.READ, random.nextInt(32));
        return new ACL(permissions, random.nextElement(ids));
    }
}
