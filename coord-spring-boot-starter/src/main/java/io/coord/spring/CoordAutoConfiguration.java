package io.coord.spring;

import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.ServerStatus;
import io.coord.server.client.CoordClient;
import io.coord.server.metrics.CoordMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Provides a {@link CoordServer} and a {@link CoordClient}. Spring closes beans in the reverse order of their dependencies: the
 * application's, then the client, which stops its leader tasks and releases its locks, and then the server.
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "coord.enabled", matchIfMissing = true)
@EnableConfigurationProperties(CoordProperties.class)
public final class CoordAutoConfiguration {
    CoordAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    CoordServer coordServer(CoordProperties properties, ObjectProvider<CoordServerCustomizer> customizers) {
        CoordServerBuilder builder = properties.toServerBuilder();
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.start();
    }

    /** Waits for a quorum, so that other beans can use the client while they are created. */
    @Bean
    @ConditionalOnMissingBean
    CoordClient coordClient(CoordServer server, CoordProperties properties) {
        if (properties.startupTimeout().isPositive()) {
            server.awaitReady(properties.startupTimeout());
        }
        return server.openClient(properties.sessionTimeout()).withNamespace(properties.namespace());
    }

    /** Spring Boot reports the application as live when it has started, which would override an earlier failure. */
    @Bean
    ApplicationListener<ApplicationReadyEvent> coordLivenessReporter(
            CoordServer server, ApplicationEventPublisher publisher) {
        return _ ->
                server.onFatalError(error -> AvailabilityChangeEvent.publish(publisher, error, LivenessState.BROKEN));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthConfiguration {
        @Bean
        @ConditionalOnMissingBean(name = "coordHealthIndicator")
        HealthIndicator coordHealthIndicator(CoordServer server) {
            return () -> {
                ServerStatus status = server.status();
                return (status.ready()
                                ? Health.up()
                                : server.termination().isDone() ? Health.down() : Health.outOfService())
                        .withDetail("id", status.id())
                        .withDetail("role", status.role())
                        .withDetail("voters", status.voters())
                        .withDetail("toleratedFailures", status.toleratedFailures())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class MetricsConfiguration {
        @Bean
        @ConditionalOnMissingBean
        CoordMetrics coordMetrics(CoordServer server) {
            return new CoordMetrics(server);
        }
    }
}
