/** The inputs and outputs of the state machine: requests, commands, results and the log entry encoding. */
@NullMarked
package io.coord.core.internal.command;

import org.jspecify.annotations.NullMarked;
