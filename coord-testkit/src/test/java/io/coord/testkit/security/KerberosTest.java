package io.coord.testkit.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.JavaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KerberosTest {
    @Test
    void authenticatesOnlyTicketsForServerPrincipal(@TempDir Path directory) throws Exception {
        Path outputFile = directory.resolve("output");
        Process process = JavaProcess.of(KerberosLoginScenario.class.getName(), directory.toString())
                .redirectOutput(outputFile.toFile())
                .start();
        try {
            boolean exited = process.waitFor(2, TimeUnit.MINUTES);

            assertThat(Files.readAllLines(outputFile))
                    .containsSubsequence(
                            "user: [ip:127.0.0.1, sasl:alice@COORD.TEST]",
                            "service: [ip:127.0.0.1, sasl:kafka/broker1@COORD.TEST]",
                            "ticket for another server: rejected",
                            "no ticket: SESSIONCLOSEDREQUIRESASLAUTH",
                            "shortened: [ip:127.0.0.1, super:, sasl:kafka]",
                            "no key: cannot log in to Kerberos with the JAAS section Server");
            assertThat(exited).isTrue();
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
