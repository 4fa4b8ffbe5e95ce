/** The messages between members, and their wire format. */
@NullMarked
package io.coord.zab.internal.message;

import org.jspecify.annotations.NullMarked;
