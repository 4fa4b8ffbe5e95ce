/** Exports a server's metrics to Micrometer. The application must supply the Micrometer dependency. */
@NullMarked
package io.coord.server.metrics;

import org.jspecify.annotations.NullMarked;
