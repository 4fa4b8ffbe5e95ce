/** Runs a coord member in a Spring Boot application, configured by the {@code coord.*} properties. */
@NullMarked
package io.coord.spring;

import org.jspecify.annotations.NullMarked;
