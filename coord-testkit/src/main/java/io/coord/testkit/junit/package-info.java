/** The JUnit 5 extension. This is the only package of the test kit that depends on JUnit. */
@NullMarked
package io.coord.testkit.junit;

import org.jspecify.annotations.NullMarked;
