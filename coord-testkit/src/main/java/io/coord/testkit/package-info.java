/** In-process ensembles for integration tests. The entry point is {@link io.coord.testkit.CoordEnsemble}. */
@NullMarked
package io.coord.testkit;

import org.jspecify.annotations.NullMarked;
