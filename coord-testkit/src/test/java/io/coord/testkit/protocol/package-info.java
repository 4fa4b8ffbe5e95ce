/**
 * End-to-end tests of the client protocol that randomized differential testing cannot cover: handshakes, limits, timing
 * and settings.
 */
@NullMarked
package io.coord.testkit.protocol;

import org.jspecify.annotations.NullMarked;
