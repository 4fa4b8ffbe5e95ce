/**
 * The API for embedding a coord server. The entry point is {@link io.coord.server.CoordServer#builder()}. Of the
 * subpackages, only {@code session}, {@code recipe} and {@code metrics} are public API.
 */
@NullMarked
package io.coord.server;

import org.jspecify.annotations.NullMarked;
