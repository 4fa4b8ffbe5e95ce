package io.coord.server.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfigBuilder;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KerberosNameMapperTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "DEFAULT, false, false, kafka/a@HOME, kafka/a@HOME",
        "DEFAULT, true, false, kafka/a@HOME, kafka@HOME",
        "DEFAULT, false, true, kafka/a@HOME, kafka/a",
        "DEFAULT, true, true, kafka/a@HOME, kafka",
        "DEFAULT, true, true, kafka/a@AWAY, kafka/a@AWAY",
        "DEFAULT, true, true, kafka/a/b@HOME, kafka/a/b@HOME",
        "RULE:[2:$1@$0](.*@AWAY)s/@.*// DEFAULT, true, true, kafka/a@AWAY, kafka",
        "RULE:[2:$1@$0](.*@AWAY)s/@.*// DEFAULT, true, true, kafka@AWAY, kafka@AWAY",
        "RULE:[2:$1@$0](.*@AWAY)s/@.*// DEFAULT, true, true, alice@HOME, alice",
        "RULE:[1:$1]s/a/o/g, false, true, banana@AWAY, bonono",
        "RULE:[1:$1@$0], false, true, alice@AWAY, alice@AWAY"
    })
    void shortensOnlyPrincipalsThatMatchRule(
            String rules, boolean removeHost, boolean removeRealm, String principal, String expectedName) {
        assertThat(newNameMapper(rules, removeHost, removeRealm).mapPrincipal(principal))
                .isEqualTo(expectedName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT nonsense", "RULE:[1:$2]", "RULE:[1:$1](*)"})
    void rejectsInvalidRule(String rules) {
        assertThatThrownBy(() -> newNameMapper(rules, false, false))
                .isInstanceOf(CoordException.class)
                .hasMessageContaining("security.auth_to_local: rule");
    }

    private KerberosNameMapper newNameMapper(String rules, boolean removeHost, boolean removeRealm) {
        ServerConfigBuilder configBuilder = new ServerConfigBuilder()
                .set("dataDir", directory.toString())
                .set("security.auth_to_local", rules)
                .set("kerberos.removeHostFromPrincipal", String.valueOf(removeHost))
                .set("kerberos.removeRealmFromPrincipal", String.valueOf(removeRealm));
        return new KerberosNameMapper(configBuilder.build(), "HOME");
    }
}
