/** The compact binary encoding shared by log entries and snapshots, and the seeded hash of byte ranges. */
@NullMarked
package io.coord.core.internal.encoding;

import org.jspecify.annotations.NullMarked;
