/** Selects the Netty transport, and imposes the test kit's network faults on peer channels. */
@NullMarked
package io.coord.server.internal.transport;

import org.jspecify.annotations.NullMarked;
