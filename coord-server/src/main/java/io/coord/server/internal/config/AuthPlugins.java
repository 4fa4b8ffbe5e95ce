package io.coord.server.internal.config;

import io.coord.server.AuthenticationScheme;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.security.auth.login.Configuration;

/** The authentication configuration that an application supplies as objects instead of text settings. */
public record AuthPlugins(List<AuthenticationScheme> schemes, Optional<Configuration> jaasConfiguration) {
    static final AuthPlugins NONE = new AuthPlugins(List.of(), Optional.empty());

    /** Returns a copy with {@code scheme} added. */
    public AuthPlugins withScheme(AuthenticationScheme scheme) {
        return new AuthPlugins(
                Stream.concat(schemes.stream(), Stream.of(scheme)).toList(), jaasConfiguration);
    }

    /** Returns a copy with {@code configuration} as the JAAS configuration. */
    public AuthPlugins withJaas(Configuration configuration) {
        return new AuthPlugins(schemes, Optional.of(configuration));
    }
}
