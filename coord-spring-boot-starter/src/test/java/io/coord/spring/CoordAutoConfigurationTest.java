package io.coord.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.CoordServer;
import io.coord.server.client.CoordClient;
import io.coord.server.metrics.CoordMetrics;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class CoordAutoConfigurationTest {
    @TempDir
    private Path directory;

    /** A bean that still uses the client while it is destroyed. */
    record LastWriter(CoordClient client) implements DisposableBean {
        @Override
        public void destroy() throws InterruptedException {
            client.put("/farewell", new byte[0]);
        }
    }

    @Test
    void clientIsReadyForOtherBeansAndOutlivesThem() {
        createRunner("coord.namespace=/app").withBean(LastWriter.class).run(context -> {
            assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                    .isEqualTo(Status.UP);
            assertThat(context).hasSingleBean(CoordMetrics.class);
        });

        createRunner()
                .run(context -> assertThat(context.getBean(CoordClient.class).getChildren("/app"))
                        .containsExactly("farewell"));
    }

    @Test
    void settingsKeepTheirCaseAndCustomizersComeLast() {
        createRunner("coord.settings.maxSessionTimeout=7000", "coord.settings.coord.maxFeatureLevel=2")
                .withBean(CoordServerCustomizer.class, () -> builder -> builder.maxFeatureLevel(1))
                .run(context -> {
                    CoordServer server = context.getBean(CoordServer.class);
                    assertThat(server.openSession(Duration.ofMinutes(1)).timeout())
                            .hasSeconds(7);
                    assertThat(server.metrics()).containsEntry("feature_level", 1);
                });
    }

    @Test
    void memberWithoutQuorumIsOutOfServiceAndTakesItsIdFromItsHost() {
        createRunner(
                        "coord.address=app-2.invalid:2888",
                        "coord.join=app-0.invalid",
                        "coord.peer-secret=a secret that every member has",
                        "coord.startup-timeout=0")
                .run(context -> {
                    assertThat(context.getBean(CoordServer.class).status().id()).isEqualTo(2);
                    assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                            .isEqualTo(Status.OUT_OF_SERVICE);
                    assertThat(context.getBean(CoordProperties.class).toString())
                            .doesNotContain("secret");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "coord.address=host:2888, has no ordinal",
        "coord.join=a, requires coord.address",
        "coord.settings.tickTiem=1, did you mean tickTime",
        "coord.peer-secrt=x, coord.peer-secrt"
    })
    void invalidPropertyFailsStartupWithItsName(String property, String expectedMessage) {
        createRunner(property)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(expectedMessage));
    }

    @Test
    void disabledStarterProvidesNoBean() {
        createRunner("coord.enabled=false").run(context -> assertThat(context).doesNotHaveBean(CoordServer.class));
    }

    @Test
    void metadataDescribesTheProperties() {
        assertThat(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .content()
                .contains("coord.session-timeout", "How long startup waits");
    }

    private ApplicationContextRunner createRunner(String... properties) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(CoordAutoConfiguration.class))
                .withPropertyValues("coord.data-dir=" + directory)
                .withPropertyValues(properties);
    }
}
