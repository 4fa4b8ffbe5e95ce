/** Escaping of untrusted text for logs, error messages and the output of commands. */
@NullMarked
package io.coord.server.internal.text;

import org.jspecify.annotations.NullMarked;
