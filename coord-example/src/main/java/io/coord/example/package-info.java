/** A Spring Boot service that is its own quorum. */
@NullMarked
package io.coord.example;

import org.jspecify.annotations.NullMarked;
