package io.coord.spring;

import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Adds coord's health to the readiness probe, unless the application defines that group or has no probes. */
final class ReadinessGroupDefaults implements EnvironmentPostProcessor {
    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        if (Stream.of("coord.enabled", "management.endpoint.health.probes.enabled")
                .allMatch(key -> environment.getProperty(key, Boolean.class, true))) {
            environment
                    .getPropertySources()
                    .addLast(new MapPropertySource(
                            "coordDefaults",
                            Map.of("management.endpoint.health.group.readiness.include", "readinessState,coord")));
        }
    }
}
