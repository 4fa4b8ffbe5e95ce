/** The API of in-process sessions. The entry point is {@link io.coord.server.session.CoordSession}. */
@NullMarked
package io.coord.server.session;

import org.jspecify.annotations.NullMarked;
