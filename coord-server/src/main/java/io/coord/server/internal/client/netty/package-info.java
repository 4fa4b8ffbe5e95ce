/** The client port: connects Netty channels, with or without TLS, to the client protocol. */
@NullMarked
package io.coord.server.internal.client.netty;

import org.jspecify.annotations.NullMarked;
