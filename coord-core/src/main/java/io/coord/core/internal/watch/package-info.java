/** The watches registered on one member. They belong to connections and are not part of the replicated state. */
@NullMarked
package io.coord.core.internal.watch;

import org.jspecify.annotations.NullMarked;
