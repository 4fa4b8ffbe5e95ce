/** The benchmark's command line: selects scenarios, runs them on each server and writes the report. */
@NullMarked
package io.coord.bench;

import org.jspecify.annotations.NullMarked;
