/**
 * Simulates whole ensembles on one thread in virtual time. {@link Scheduler}, {@link SimulatedThread},
 * {@link SimulatedNetwork}, {@link FaultSchedule} and {@link SeedRunner} are independent of the protocol, and other
 * modules use them too.
 */
package io.coord.zab.internal.simulation;
