/**
 * The logic of one member: it connects the state machine to the replicated log, orders client requests and enforces
 * session leases. It runs on the event loop and accesses no socket, file or system clock, so the same code runs under
 * Netty and in the simulation.
 */
@NullMarked
package io.coord.server.internal.member;

import org.jspecify.annotations.NullMarked;
