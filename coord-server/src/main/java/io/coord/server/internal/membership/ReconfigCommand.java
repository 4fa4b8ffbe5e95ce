package io.coord.server.internal.membership;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.DecodeException;

/** A membership log entry that belongs to no session. */
public sealed interface ReconfigCommand {
    /** A change that an application requests. The submitting member recognizes it by the random {@code requestId}. */
    record ChangeRequest(long requestId, MembershipChange change) implements ReconfigCommand {}

    /** The leader found no quorum for the reconfig at {@code requestZxid}, and no part of that change is in the log. */
    record Rejection(long requestZxid) implements ReconfigCommand {}

    static ReconfigCommand read(ByteReader in) throws DecodeException {
        return in.readBoolean()
                ? new ChangeRequest(in.readLong(), MembershipChange.read(in))
                : new Rejection(in.readLong());
    }

    default Command toCommand() {
        return new Command.Reconfigure(MembershipCodec.encode(out -> {
            switch (this) {
                case ChangeRequest(long requestId, MembershipChange change) -> {
                    out.writeBoolean(true);
                    out.writeLong(requestId);
                    change.writeTo(out);
                }
                case Rejection(long requestZxid) -> {
                    out.writeBoolean(false);
                    out.writeLong(requestZxid);
                }
            }
        }));
    }
}
