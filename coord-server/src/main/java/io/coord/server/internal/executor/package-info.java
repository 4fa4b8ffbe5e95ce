/** The executors that run application callbacks, so that a callback can never block the server. */
@NullMarked
package io.coord.server.internal.executor;

import org.jspecify.annotations.NullMarked;
