package io.coord.tenants.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test that takes a {@link Testbed}. The testbed's processes and resources are closed when the test passes or
 * fails.
 */
@Test
@Timeout(value = 4, unit = TimeUnit.MINUTES)
@ExtendWith(TestbedResolver.class)
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface TenantScenario {}
