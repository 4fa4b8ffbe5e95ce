/** A distributed lock and a leader election for in-process sessions, both with fencing tokens. */
@NullMarked
package io.coord.server.recipe;

import org.jspecify.annotations.NullMarked;
