/** The queue behind locks, semaphores and elections, and what recipes need from a session beyond its public API. */
@NullMarked
package io.coord.server.internal.recipe;

import org.jspecify.annotations.NullMarked;
