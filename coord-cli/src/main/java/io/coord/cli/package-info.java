/**
 * The {@code coord} command. Only this package touches process-wide state: it reads system properties and environment
 * variables, configures logging, handles signals and exits. Not part of the embedding API.
 */
@NullMarked
package io.coord.cli;

import org.jspecify.annotations.NullMarked;
