/** Low-overhead running statistics, updated on the event loop. */
@NullMarked
package io.coord.server.internal.stats;

import org.jspecify.annotations.NullMarked;
