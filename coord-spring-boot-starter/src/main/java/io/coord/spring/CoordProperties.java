package io.coord.spring;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code coord.*} properties.
 *
 * @param enabled Whether to run a member.
 * @param dataDir Directory for this member's data. Required.
 * @param id This member's id, from 0 to 255. By default the ordinal in the host of coord.address, as in app-2.example.org.
 * @param address The host:port at which the other members reach this one. Without it or coord.members, the server is standalone.
 * @param join The host:port of some members, through which this one adds itself. The first one founds the ensemble.
 * @param members Address of every member by id, for a fixed ensemble without coord.join.
 * @param peerSecret Secret that all members share. coord.join requires it, its file or TLS between members.
 * @param peerSecretFile File that contains the secret that all members share.
 * @param clientAddress The host:port for ZooKeeper clients. By default there is no client port.
 * @param namespace Path to which the paths of the CoordClient bean are relative.
 * @param sessionTimeout How long the CoordClient bean's locks and registrations outlive a failure of this instance.
 * @param startupTimeout How long startup waits for a quorum before it fails. Zero starts without one.
 * @param settings Any other setting, by its zoo.cfg key.
 */
@ConfigurationProperties(prefix = "coord", ignoreUnknownFields = false)
public record CoordProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String dataDir,
        @Nullable Integer id,
        @Nullable String address,
        @DefaultValue List<String> join,
        @DefaultValue Map<Integer, String> members,
        @Nullable String peerSecret,
        @Nullable String peerSecretFile,
        @Nullable String clientAddress,
        @DefaultValue("/") String namespace,
        @DefaultValue("10s") Duration sessionTimeout,
        @DefaultValue("5m") Duration startupTimeout,
        @DefaultValue Map<String, String> settings) {
    private static final Pattern HOST_ORDINAL = Pattern.compile("[^.:]*-(\\d{1,3})[.:].*");

    /** Returns the address and the id, without any secret. */
    @Override
    public String toString() {
        return "CoordProperties[id=" + id + ", address=" + address + "]";
    }

    CoordServerBuilder toServerBuilder() {
        if (dataDir == null) {
            throw new CoordException("coord.data-dir is not set; give it a directory on a persistent volume");
        }
        CoordServerBuilder builder = CoordServer.builder().dataDir(Path.of(dataDir));
        Optional.ofNullable(id).ifPresent(builder::id);
        members.forEach(builder::member);
        if (address != null) {
            int memberId = id == null ? parseOrdinal(address) : id;
            builder.id(memberId).member(memberId, address);
        } else if (!join.isEmpty()) {
            throw new CoordException("coord.join requires coord.address, at which the other members reach this one");
        }
        builder.join(join.toArray(String[]::new));
        Optional.ofNullable(peerSecret).ifPresent(builder::peerSecret);
        Optional.ofNullable(peerSecretFile).map(Path::of).ifPresent(builder::peerSecretFile);
        Optional.ofNullable(clientAddress).ifPresent(builder::clientAddress);
        settings.forEach(builder::set);
        return builder;
    }

    private static int parseOrdinal(String address) {
        Matcher matcher = HOST_ORDINAL.matcher(address);
        if (!matcher.matches()) {
            throw new CoordException(
                    "coord.id is not set, and the host in coord.address=" + address + " has no ordinal, as app-2 has");
        }
        return Integer.parseInt(matcher.group(1));
    }
}
