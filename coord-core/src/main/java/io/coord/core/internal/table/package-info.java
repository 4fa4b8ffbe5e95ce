/** The hash table for child nodes and watches. Lookups take a byte range, so they do not allocate. */
@NullMarked
package io.coord.core.internal.table;

import org.jspecify.annotations.NullMarked;
