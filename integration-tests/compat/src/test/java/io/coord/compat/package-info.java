/** Runs ZooKeeper's real clients against coord, each in a separate process. */
@NullMarked
package io.coord.compat;

import org.jspecify.annotations.NullMarked;
