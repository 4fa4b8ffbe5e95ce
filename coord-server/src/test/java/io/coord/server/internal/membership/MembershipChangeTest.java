package io.coord.server.internal.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.ErrorCode;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Entries that are already in a log must keep their encoding and their outcome. */
class MembershipChangeTest {
    private static final MemberList CURRENT = MemberList.EMPTY.withMembers(
            List.of(MemberAddress.parse(1, "a:1:2;127.0.0.1:3"), MemberAddress.parse(2, "b:1:2;4")));

    @Test
    void decodesStoredFormNames() {
        assertThat(decode(encodeEntry("INCREMENTAL", "server.3=c:1:2"))
                        .applyTo(CURRENT)
                        .getIds())
                .containsExactly(1, 2, 3);
        assertThat(decode(encodeEntry("WHOLE", "server.3=c:1:2"))
                        .applyTo(CURRENT)
                        .getIds())
                .containsExactly(3);
        assertThat(decode(encodeEntry("MALFORMED", "server.3=c:1:2")).validate(CURRENT, 0))
                .map(ReconfigResult::error)
                .contains(ErrorCode.BAD_ARGUMENTS);
    }

    @Test
    void rejectsSharedClientAddress() {
        MembershipChange change = decode(encodeEntry("INCREMENTAL", "server.3=c:1:2;127.0.0.1:3"));

        assertThat(change.validate(CURRENT, 0)).map(ReconfigResult::error).contains(ErrorCode.BAD_ARGUMENTS);
    }

    @Test
    void encodesReleasedFormat() {
        MembershipChange change = MembershipChange.of(Map.of(3, "c:1:2;127.0.0.1:5"), Set.of());

        assertThat(MembershipCodec.encode(change::writeTo))
                .isEqualTo(encodeEntry("INCREMENTAL", "server.3=c:1:2:participant;127.0.0.1:5"));
    }

    /** Encodes a change with one joiner, no leaving member, any version and a minimum of one voter. */
    private static byte[] encodeEntry(String form, String joiner) {
        return MembershipCodec.encode(out -> {
            out.writeVarInt(1);
            out.writeString(joiner);
            out.writeVarInt(0);
            out.writeString(form);
            out.writeLong(-1);
            out.writeVarInt(1);
        });
    }

    private static MembershipChange decode(byte[] entry) {
        return MembershipCodec.decode(entry, MembershipChange::read);
    }
}
