/**
 * Runs a member on real threads, ports and storage, from start to close. Not part of the public API, although the test
 * kit depends on it.
 */
@NullMarked
package io.coord.server.internal.runtime;

import org.jspecify.annotations.NullMarked;
