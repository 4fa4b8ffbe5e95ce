/**
 * ZooKeeper's client protocol: framing, record encoding and connection limits. It accesses sockets only through
 * {@link io.coord.server.internal.client.ClientSocket}, and runs on the member's event loop.
 */
@NullMarked
package io.coord.server.internal.client;

import org.jspecify.annotations.NullMarked;
