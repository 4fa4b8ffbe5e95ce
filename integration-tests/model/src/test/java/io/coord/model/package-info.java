/** Checks a model of the consensus protocol with Spin. */
@NullMarked
package io.coord.model;

import org.jspecify.annotations.NullMarked;
