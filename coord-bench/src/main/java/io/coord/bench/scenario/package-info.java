/** The benchmark scenarios. {@link io.coord.bench.scenario.BenchSuite#createAll()} lists all of them. */
@NullMarked
package io.coord.bench.scenario;

import org.jspecify.annotations.NullMarked;
