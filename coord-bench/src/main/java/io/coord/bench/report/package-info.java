/** Measured values, their goals, and their rendering as Markdown tables and an SVG chart. */
@NullMarked
package io.coord.bench.report;

import org.jspecify.annotations.NullMarked;
