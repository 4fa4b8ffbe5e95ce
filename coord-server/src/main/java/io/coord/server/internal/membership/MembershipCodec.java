package io.coord.server.internal.membership;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.server.CoordException;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.zab.internal.api.Membership;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Encodes and decodes what the log and the state machine store as opaque values: this package's records, and the
 * address strings of a {@link Membership}.
 */
final class MembershipCodec {
    private static final String UNKNOWN_ADDRESS = "";

    interface Decoder<T> {
        T decode(ByteReader in) throws DecodeException;
    }

    private MembershipCodec() {}

    static byte[] encode(Consumer<ByteWriter> encoder) {
        ByteWriter out = new ByteWriter(256);
        encoder.accept(out);
        return out.toByteArray();
    }

    static <T> T decode(byte[] bytes, Decoder<T> decoder) {
        try {
            return decoder.decode(new ByteReader(bytes, 0, bytes.length));
        } catch (DecodeException | IllegalArgumentException e) {
            throw new CoordException("this release cannot decode a membership record: " + e.getMessage(), e);
        }
    }

    static MemberList readMembers(ByteReader in) throws DecodeException {
        MemberList members = MemberList.EMPTY;
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            members = members.withMember(in.readVarInt(), in.readBoolean(), parseAddress(in.readString()));
        }
        return members;
    }

    static void writeMembers(ByteWriter out, MemberList members) {
        Set<Integer> observerIds = members.getObserverIds();
        out.writeVarInt(members.size());
        for (int id : members.getIds()) {
            out.writeVarInt(id);
            out.writeBoolean(observerIds.contains(id));
            out.writeString(formatAddress(members, id));
        }
    }

    static Membership toMembership(MemberList members, MembershipOrigin origin) {
        return new Membership(
                formatAddresses(members, members.getVoterIds()),
                formatAddresses(members, members.getObserverIds()),
                origin.toPayload());
    }

    static MemberList toMemberList(Membership membership) {
        MemberList members = MemberList.EMPTY;
        for (Map.Entry<Integer, String> entry : membership.addresses().entrySet()) {
            int id = entry.getKey();
            members = members.withMember(id, membership.observers().containsKey(id), parseAddress(entry.getValue()));
        }
        return members;
    }

    /** Converts the replica's address strings. Each member has the role in its address, or is a voter if it has none. */
    static MemberList toMemberList(Map<Integer, String> addresses) {
        MemberList members = MemberList.EMPTY;
        for (Map.Entry<Integer, String> entry : addresses.entrySet()) {
            Optional<MemberAddress> address = parseAddress(entry.getValue());
            members = members.withMember(
                    entry.getKey(), address.filter(MemberAddress::observer).isPresent(), address);
        }
        return members;
    }

    private static Optional<MemberAddress> parseAddress(String line) {
        return line.equals(UNKNOWN_ADDRESS) ? Optional.empty() : Optional.of(MemberAddress.parseLine(line));
    }

    private static String formatAddress(MemberList members, int id) {
        return members.findAddress(id).map(MemberAddress::toConfigLine).orElse(UNKNOWN_ADDRESS);
    }

    private static Map<Integer, String> formatAddresses(MemberList members, Set<Integer> ids) {
        return ids.stream().collect(Collectors.toMap(id -> id, id -> formatAddress(members, id)));
    }
}
