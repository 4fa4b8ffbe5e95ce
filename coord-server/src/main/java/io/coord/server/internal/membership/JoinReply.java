package io.coord.server.internal.membership;

import io.coord.server.CoordException;
import io.coord.server.internal.config.MemberList;

/** A seed's reply to a member that asks to join. */
public sealed interface JoinReply {
    /** The seed knows of no ensemble, or is the asking member itself. */
    record NoEnsemble() implements JoinReply {}

    /** The ensemble's members. The asking member has been admitted if it is among them, and otherwise asks again. */
    record Members(MemberList members) implements JoinReply {}

    /** The seed cannot admit the member, at least for now. */
    record Refused(String reason) implements JoinReply {}

    /**
     * Decodes the result of {@link #encode}.
     *
     * @throws CoordException if {@code bytes} are malformed
     */
    static JoinReply decode(byte[] bytes) {
        return MembershipCodec.decode(bytes, in -> switch (in.readVarInt()) {
            case 0 -> new NoEnsemble();
            case 1 -> new Members(MembershipCodec.readMembers(in));
            default -> new Refused(in.readString());
        });
    }

    default byte[] encode() {
        return MembershipCodec.encode(out -> {
            switch (this) {
                case NoEnsemble _ -> out.writeVarInt(0);
                case Members(MemberList members) -> {
                    out.writeVarInt(1);
                    MembershipCodec.writeMembers(out, members);
                }
                case Refused(String reason) -> {
                    out.writeVarInt(2);
                    out.writeString(reason);
                }
            }
        });
    }
}
