package io.coord.server.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecurityConfigTest {
    private static final String ENSEMBLE = "myid=1 server.1=a:1:2 server.2=b:1:2 server.3=c:1:2 ";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "secureClientPort=2281 | ssl.keyStore.location is not set",
                "secureClientPort=2281 ssl.keyStore.location=k | ssl.trustStore.location is not set",
                "secureClientPort=2281 clientPort=2281 | set client.portUnification",
                "secureClientPortAddress=a | secureClientPort is not",
                "client.portUnification=true | clientPort is not",
                "ssl.clientAuth=maybe | need, want or none",
                "ssl.protocol=SSLv3 | TLSv1.3 or TLSv1.2",
                "ssl.authProvider=own | must be x509",
                "sslQuorum=true | ssl.quorum.keyStore.location is not set",
                "portUnification=true | would accept peers without TLS",
                "quorum.auth.enableSasl=true | coord.peerSecretFile, or set sslQuorum",
                "quorum.auth.serverRequireSasl=true | coord.peerSecretFile, or set sslQuorum",
                "coord.peerSecret= | must not be empty",
                "coord.peerSecret=a coord.peerSecretFile=b | not both",
                "authProvider.1=com.example.Own | pass an AuthenticationScheme to the builder",
                "enforce.auth.enabled=true | enforce.auth.schemes is not",
                "enforce.auth.enabled=true enforce.auth.schemes=x509 | that scheme is not configured",
                "sessionRequireClientSASLAuth=true | that scheme is not configured"
            })
    void rejectsInvalidOrIncompleteSecuritySettings(String lines, String expectedMessage) {
        assertThatThrownBy(() -> loadConfig(lines))
                .isInstanceOf(CoordException.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ssl.keyStore.location=k | TLS is disabled without secureClientPort",
                "ssl.quorum.keyStore.location=k | TLS is disabled without sslQuorum",
                "enforce.auth.enabled=true enforce.auth.schemes=digest | does not restrict access"
            })
    void warnsAboutIneffectiveSecuritySettings(String lines, String expectedWarning) throws IOException {
        assertThat(loadConfig(lines).getWarnings()).singleElement().asString().contains(expectedWarning);
    }

    @Test
    void collectsAllValuesOfMultiValuedSettings() throws IOException {
        ServerConfig config = loadConfig("superUser=a superUser.2=b authProvider.1=" + AuthProvider.SASL.getClassName()
                + " authProvider.x=" + AuthProvider.X509.getClassName());

        assertThat(config.get(Settings.SASL_SUPER_USERS)).containsExactly("a", "b");
        assertThat(config.getSecurity().getExtraSchemes()).containsExactly("sasl", "x509");
    }

    private ServerConfig loadConfig(String lines) throws IOException {
        Path file = Files.writeString(directory.resolve("zoo.cfg"), (ENSEMBLE + lines).replace(' ', '\n'));
        return new ServerConfigBuilder()
                .set("dataDir", directory.toString())
                .addFile(file)
                .build();
    }
}
