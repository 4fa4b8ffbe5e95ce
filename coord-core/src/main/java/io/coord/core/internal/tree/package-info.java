/** Paths, znodes and the data tree. This package maintains the structure and does not check permissions. */
@NullMarked
package io.coord.core.internal.tree;

import org.jspecify.annotations.NullMarked;
