package io.coord.server.internal.membership;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.MemberListValidator;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The change that a reconfig requests. The receiving member parses the request and adds the values that depend on its
 * own settings, so that every member validates it identically.
 */
public final class MembershipChange {
    private static final long ANY_VERSION = -1;
    private static final int MAX_HOST_LENGTH = 255;

    private final List<MemberAddress> joining;
    private final Set<Integer> leaving;
    private final Form form;
    private final long expectedVersion;
    private final int minVoterCount;

    /** Each {@code storedName} is written to the log, so it must not change. */
    private enum Form {
        INCREMENTAL("INCREMENTAL"),
        NON_INCREMENTAL("WHOLE"),
        /** A syntax error. It is rejected only after the checks that precede the syntax check. */
        MALFORMED("MALFORMED");

        private final String storedName;

        Form(String storedName) {
            this.storedName = storedName;
        }

        static Form parse(String storedName) {
            return Arrays.stream(values())
                    .filter(form -> form.storedName.equals(storedName))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("unknown reconfig form " + storedName));
        }
    }

    private MembershipChange(
            List<MemberAddress> joining, Set<Integer> leaving, Form form, long expectedVersion, int minVoterCount) {
        this.joining = joining;
        this.leaving = new TreeSet<>(leaving);
        this.form = form;
        this.expectedVersion = expectedVersion;
        this.minVoterCount = minVoterCount;
    }

    /**
     * Creates a change that the application requests.
     *
     * @param joining addresses by id, in the syntax of a {@code server.N} line's value
     * @throws IllegalArgumentException if an id or an address is invalid
     */
    public static MembershipChange of(Map<Integer, String> joining, Set<Integer> leaving) {
        List<MemberAddress> members = new ArrayList<>();
        joining.forEach((id, address) -> {
            try {
                members.add(parseJoiner("server." + id + "=" + address));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("server." + id + " " + e.getMessage(), e);
            }
        });
        return new MembershipChange(members, leaving, Form.INCREMENTAL, ANY_VERSION, 1);
    }

    /** Creates a change that removes {@code id}, unless fewer than {@code minVoterCount} voters would remain. */
    public static MembershipChange ofRemoval(int id, int minVoterCount) {
        return new MembershipChange(List.of(), Set.of(id), Form.INCREMENTAL, ANY_VERSION, minVoterCount);
    }

    /** Creates a change that adds or replaces {@code member}, unless the membership no longer has {@code expectedVersion}. */
    static MembershipChange ofAddition(MemberAddress member, long expectedVersion) {
        return new MembershipChange(List.of(member), Set.of(), Form.INCREMENTAL, expectedVersion, 1);
    }

    /**
     * Returns the write request for a client's reconfig, whose string arguments are comma-separated lists.
     */
    public static WriteRequest toWriteRequest(
            ServerConfig config,
            @Nullable String joining,
            @Nullable String leaving,
            @Nullable String newMembers,
            long expectedVersion) {
        Optional<ReconfigResult> rejection = ReconfigResult.checkAvailability(config);
        if (rejection.isPresent()) {
            return new WriteRequest.Reject(rejection.get().error());
        }
        int minVoterCount = config.get(Settings.STANDALONE_ENABLED) ? 2 : 1;
        MembershipChange change;
        try {
            change = newMembers != null
                    ? new MembershipChange(
                            parseFullMembership(newMembers),
                            Set.of(),
                            Form.NON_INCREMENTAL,
                            expectedVersion,
                            minVoterCount)
                    : new MembershipChange(
                            parseJoiners(joining), parseIds(leaving), Form.INCREMENTAL, expectedVersion, minVoterCount);
        } catch (IllegalArgumentException _) {
            change = new MembershipChange(List.of(), Set.of(), Form.MALFORMED, expectedVersion, minVoterCount);
        }
        return new WriteRequest.Reconfigure(MembershipCodec.encode(change::writeTo));
    }

    static MembershipChange read(ByteReader in) throws DecodeException {
        List<MemberAddress> joining = new ArrayList<>();
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            joining.add(MemberAddress.parseLine(in.readString()));
        }
        Set<Integer> leaving = new TreeSet<>();
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            leaving.add(in.readVarInt());
        }
        return new MembershipChange(joining, leaving, Form.parse(in.readString()), in.readLong(), in.readVarInt());
    }

    void writeTo(ByteWriter out) {
        out.writeVarInt(joining.size());
        joining.forEach(member -> out.writeString(member.toConfigLine()));
        out.writeVarInt(leaving.size());
        leaving.forEach(out::writeVarInt);
        out.writeString(form.storedName);
        out.writeLong(expectedVersion);
        out.writeVarInt(minVoterCount);
    }

    MemberList applyTo(MemberList current) {
        return current.withoutMembers(form == Form.NON_INCREMENTAL ? current.getIds() : leaving)
                .withMembers(joining.stream()
                        .map(member -> resolveWildcardHost(member, current))
                        .toList())
                .withoutWildcardAddresses();
    }

    /**
     * Replaces a wildcard peer host with the member's current host or, for a new member, with loopback, as ZooKeeper
     * does.
     */
    private static MemberAddress resolveWildcardHost(MemberAddress member, MemberList current) {
        if (!HostPortParser.isWildcard(member.peerHost())) {
            return member;
        }
        return current.contains(member.id())
                ? current.findAddress(member.id())
                        .map(currentAddress -> member.withPeerHost(currentAddress.peerHost()))
                        .orElse(member)
                : member.withPeerHost(HostPortParser.LOOPBACK);
    }

    /**
     * Returns the rejection of this change to {@code current}, if any. Runs ZooKeeper's checks in ZooKeeper's order.
     */
    Optional<ReconfigResult> validate(MemberList current, long version) {
        if (expectedVersion != ANY_VERSION && expectedVersion != version) {
            return Optional.of(new ReconfigResult(
                    ErrorCode.BAD_VERSION,
                    "expectedVersion=" + Long.toHexString(expectedVersion) + " does not match version="
                            + Long.toHexString(version)));
        }
        return findArgumentError(applyTo(current)).map(reason -> new ReconfigResult(ErrorCode.BAD_ARGUMENTS, reason));
    }

    private Optional<String> findArgumentError(MemberList newMembers) {
        if (form == Form.MALFORMED) {
            return Optional.of(
                    "each member must be server.N=host:port:port[:role];[host:]clientPort, and each leaving member a numeric id");
        }
        return MemberListValidator.findError(newMembers, minVoterCount)
                .or(() -> MemberListValidator.findClientAddressConflict(newMembers, false));
    }

    /**
     * Parses a full member list. Also accepts the text of {@code /zookeeper/config}, as {@code reconfig -file} sends
     * it.
     */
    private static List<MemberAddress> parseFullMembership(String text) {
        return parseLines(splitItems(text).filter(item -> !item.startsWith("version=")));
    }

    /** Keeps the last line for each id, which also bounds the size of the log entry. */
    private static List<MemberAddress> parseLines(Stream<String> lines) {
        Map<Integer, MemberAddress> membersById = new TreeMap<>();
        lines.map(MembershipChange::parseJoiner).forEach(member -> membersById.put(member.id(), member));
        return List.copyOf(membersById.values());
    }

    private static List<MemberAddress> parseJoiners(@Nullable String text) {
        List<MemberAddress> members = parseLines(splitItems(text));
        if (members.stream().anyMatch(member -> member.clientPort().isEmpty())) {
            throw new IllegalArgumentException("must have a client port");
        }
        return members;
    }

    /**
     * Parses the {@code server.N} line of a joining member.
     *
     * @throws IllegalArgumentException if {@code line} is not valid
     */
    public static MemberAddress parseJoiner(String line) {
        MemberAddress member = MemberAddress.parseLine(line);
        if (Math.max(member.peerHost().length(), member.clientHost().orElse("").length()) > MAX_HOST_LENGTH) {
            throw new IllegalArgumentException("must have hosts of at most " + MAX_HOST_LENGTH + " characters");
        }
        return member;
    }

    /** Parses member ids. An out-of-range id is ignored, like any other unknown id. */
    private static Set<Integer> parseIds(@Nullable String text) {
        return splitItems(text)
                .map(Long::parseLong)
                .filter(id -> id >= 0 && id <= MemberAddress.MAX_ID)
                .map(Long::intValue)
                .collect(Collectors.toSet());
    }

    private static Stream<String> splitItems(@Nullable String text) {
        return text == null
                ? Stream.of()
                : text.replace(',', '\n').lines().map(String::strip).filter(item -> !item.isEmpty());
    }
}
