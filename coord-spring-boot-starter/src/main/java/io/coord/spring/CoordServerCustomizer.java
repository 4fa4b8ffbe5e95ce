package io.coord.spring;

import io.coord.server.CoordServerBuilder;

/** A bean that configures the server after the {@code coord.*} properties have been applied, for example with TLS. */
@FunctionalInterface
public interface CoordServerCustomizer {
    /** Changes {@code builder}, which is started afterward. */
    void customize(CoordServerBuilder builder);
}
