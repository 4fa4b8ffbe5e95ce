/**
 * Runs real members and client connection handling over a simulated network, clock and disk, from one seed on one
 * thread, and checks what simulated clients observe against an independent model. See docs/simulation.md.
 */
package io.coord.server.internal.simulation;
