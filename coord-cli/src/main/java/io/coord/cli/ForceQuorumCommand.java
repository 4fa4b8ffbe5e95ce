package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.UnsafeRecovery;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.log.Zxid;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord force-quorum}: unsafe recovery after a majority of the voters has lost its data. */
@Command(
        name = "force-quorum",
        description = "Make one stopped member's data authoritative after a majority is permanently lost.",
        footer = {"", ForceQuorumCommand.WARNING})
final class ForceQuorumCommand extends DataCommand {
    static final String WARNING = """
            Acknowledged writes that this member had not received will be lost permanently:
            the other members are overwritten when they connect. Locks granted by those
            writes can be granted again. Stop every member first, and run this on only one.""";

    private static final String ACCEPT_DATA_LOSS_OPTION = "--accept-data-loss";

    @Option(
            names = ACCEPT_DATA_LOSS_OPTION,
            description = "Confirm the operation. Without this option, nothing is changed.")
    private boolean dataLossAccepted;

    @Override
    void run() {
        ServerConfig config = loadConfig();
        System.err.println(WARNING);
        if (!dataLossAccepted) {
            throw new CoordException("nothing was changed; add " + ACCEPT_DATA_LOSS_OPTION + " to confirm");
        }
        long lastZxid = forceQuorum(config);
        System.out.println("Member " + config.getId() + " now has the ensemble's authoritative log, up to zxid "
                + Zxid.toString(lastZxid) + ". Start it first, and then the others.");
    }

    /** Returns the last zxid that the member keeps. Fails if the member is running or has no intact history. */
    private static long forceQuorum(ServerConfig config) {
        if (!config.hasPeers()) {
            throw new CoordException("the configuration lists no other member, so there is no quorum to force");
        }
        try {
            return UnsafeRecovery.forceQuorum(config.getId(), config.toStorageConfig(), new LocalDisk());
        } catch (IOException e) {
            throw new CoordException(String.valueOf(e.getMessage()), e);
        }
    }
}
