/** What a replica needs from the application, and the values that it reports. */
@NullMarked
package io.coord.zab.internal.api;

import org.jspecify.annotations.NullMarked;
