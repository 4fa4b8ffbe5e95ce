/** A raw-socket ZooKeeper client, for tests that need frames that the Apache client does not expose or send. */
@NullMarked
package io.coord.testkit.wire;

import org.jspecify.annotations.NullMarked;
