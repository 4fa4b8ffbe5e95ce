/** Shared fixtures for tenant scenarios. A test annotated with {@link TenantScenario} receives a {@link Testbed}. */
@NullMarked
package io.coord.tenants.support;

import org.jspecify.annotations.NullMarked;
