/** The consensus protocol, with one class per role. {@link Replica} is the entry point, and lists the transitions. */
@NullMarked
package io.coord.zab.internal.consensus;

import org.jspecify.annotations.NullMarked;
