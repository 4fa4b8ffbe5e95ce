/** The blocking in-process client, and its recipes: caches, registrations, counters, locks and elections. */
@NullMarked
package io.coord.server.client;

import org.jspecify.annotations.NullMarked;
