/** The implementation of {@link io.coord.server.client.CoordClient}, over a sequence of in-process sessions. */
@NullMarked
package io.coord.server.internal.managed;

import org.jspecify.annotations.NullMarked;
