package io.coord.testkit.differential;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.wire.DigestIdentities;
import java.util.function.Function;
import java.util.function.Supplier;

/** The coord deployments that a script runs against. */
enum CoordDeployment implements Supplier<ServerUnderTest> {
    STANDALONE(1, CoordEnsemble::leader),
    VIA_FOLLOWER(3, ensemble -> ensemble.followers().get(0));

    private final int memberCount;
    private final Function<CoordEnsemble, EnsembleMember> memberSelector;

    CoordDeployment(int memberCount, Function<CoordEnsemble, EnsembleMember> memberSelector) {
        this.memberCount = memberCount;
        this.memberSelector = memberSelector;
    }

    /**
     * Starts the deployment with the settings of {@link ApacheZooKeeper}, which does not delete container or TTL nodes.
     */
    @Override
    public ServerUnderTest get() {
        CoordEnsemble ensemble = CoordEnsemble.builder()
                .members(memberCount)
                .set("tickTime", "2000")
                .set("forceSync", "no")
                .set("extendedTypesEnabled", "true")
                .set("enforceQuota", "true")
                .set("znode.container.checkIntervalMs", "3600000")
                .set(DigestIdentities.SUPER_DIGEST_KEY, DigestIdentities.SUPER_DIGEST)
                .start();
        return new ServerUnderTest(memberSelector.apply(ensemble).connectString(), ensemble::close);
    }
}
