/**
 * A member's startup configuration. {@link io.coord.server.internal.config.Settings} defines each setting once,
 * {@link io.coord.server.internal.config.ServerConfigBuilder} collects values from all sources, and
 * {@link io.coord.server.internal.config.ServerConfig} is the validated result.
 */
@NullMarked
package io.coord.server.internal.config;

import org.jspecify.annotations.NullMarked;
