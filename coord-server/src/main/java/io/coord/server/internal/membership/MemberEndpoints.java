package io.coord.server.internal.membership;

import io.coord.server.CoordException;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.storage.RecoveredState;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The addresses on which a member listens and at which it reaches its peers. All are unresolved.
 *
 * @param peerListenAddresses empty for a standalone server; otherwise the effective address first. Until the member has
 *     served, the address in its static config follows, in case the ensemble moved it there while it was down.
 */
public record MemberEndpoints(
        Map<Integer, InetSocketAddress> peerAddresses,
        List<InetSocketAddress> peerListenAddresses,
        Optional<InetSocketAddress> clientListenAddress) {

    /**
     * Returns the endpoints to use at startup.
     *
     * @throws CoordException if {@code recovered} cannot belong to a server with {@code config}
     */
    public static MemberEndpoints fromRecoveredState(ServerConfig config, RecoveredState recovered) {
        Membership loggedMembership = Replica.findLoggedMembership(recovered)
                .orElseGet(() -> MembershipManager.createBootstrapMembership(config));
        MemberList loggedMembers = MembershipCodec.toMemberList(loggedMembership.addresses());
        Set<Integer> memberIds = loggedMembers.getIds();
        boolean isOnlyMember = memberIds.equals(Set.of(config.getId()));
        if (!isOnlyMember && MembershipOrigin.of(loggedMembership).isStandalone()) {
            throw new CoordException("the data belongs to a standalone server with the id "
                    + memberIds.iterator().next() + ", but this member's id is " + config.getId());
        }
        if (!isOnlyMember && config.isStandalone()) {
            throw new CoordException("the data belongs to an ensemble of the members " + memberIds
                    + ", but the configuration is that of a standalone server");
        }
        return of(config, loggedMembers, MembershipOrigin.of(loggedMembership), false);
    }

    /**
     * Merges the logged addresses with the static config.
     *
     * @param loggedMembers every member that the log requires a link to
     */
    static MemberEndpoints of(
            ServerConfig config, MemberList loggedMembers, MembershipOrigin origin, boolean hasServed) {
        if (config.isStandalone()) {
            return new MemberEndpoints(Map.of(), List.of(), config.getClientAddress());
        }
        boolean staticConfigWins = StaticConfigTracker.isStaticConfigAuthoritative(config, origin);
        MemberList members = loggedMembers.withMembers(config.getMembers().getAddresses().stream()
                .filter(address -> staticConfigWins
                        || (loggedMembers.contains(address.id())
                                && loggedMembers.findAddress(address.id()).isEmpty()))
                .toList());
        MemberAddress configuredAddress =
                config.getMembers().findAddress(config.getId()).orElseThrow();
        MemberAddress effectiveAddress = members.findAddress(config.getId()).orElse(configuredAddress);
        List<InetSocketAddress> peerListenAddresses = (hasServed
                        ? Stream.of(effectiveAddress)
                        : Stream.of(effectiveAddress, configuredAddress))
                .map(address -> choosePeerListenAddress(config, address, configuredAddress))
                .distinct()
                .toList();
        return new MemberEndpoints(
                members.getPeerAddresses(),
                peerListenAddresses,
                chooseClientListenAddress(config, effectiveAddress, configuredAddress));
    }

    private static InetSocketAddress choosePeerListenAddress(
            ServerConfig config, MemberAddress address, MemberAddress configuredAddress) {
        String host = HostPortParser.isWildcard(configuredAddress.peerHost())
                ? configuredAddress.peerHost()
                : address.peerHost();
        return InetSocketAddress.createUnresolved(
                config.get(Settings.QUORUM_LISTEN_ON_ALL_IPS) ? HostPortParser.ALL_INTERFACES : host,
                address.peerPort());
    }

    /**
     * Returns the client listen address. A wildcard in the member's line never binds more interfaces than
     * {@code config} does.
     */
    private static Optional<InetSocketAddress> chooseClientListenAddress(
            ServerConfig config, MemberAddress effectiveAddress, MemberAddress configuredAddress) {
        Optional<InetSocketAddress> configuredClientAddress = config.getClientAddress();
        if (effectiveAddress.clientPort().orElse(0) == 0 || effectiveAddress.equals(configuredAddress)) {
            return configuredClientAddress;
        }
        String host = config.get(Settings.CLIENT_PORT_ADDRESS)
                .filter(configuredHost -> !HostPortParser.isWildcard(configuredHost))
                .or(() -> effectiveAddress.clientHost().filter(memberHost -> !HostPortParser.isWildcard(memberHost)))
                .or(() -> configuredClientAddress.map(InetSocketAddress::getHostString))
                .orElse(HostPortParser.ALL_INTERFACES);
        return Optional.of(InetSocketAddress.createUnresolved(
                host, effectiveAddress.clientPort().getAsInt()));
    }
}
