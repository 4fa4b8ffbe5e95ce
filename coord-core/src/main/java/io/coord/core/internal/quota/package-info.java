/** Quotas, stored as in ZooKeeper: as text in ordinary nodes under {@code /zookeeper/quota}. */
@NullMarked
package io.coord.core.internal.quota;

import org.jspecify.annotations.NullMarked;
