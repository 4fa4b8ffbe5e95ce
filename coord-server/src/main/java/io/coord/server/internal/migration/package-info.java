/** Imports Apache ZooKeeper's data files, and exports them for a rollback to ZooKeeper. */
@NullMarked
package io.coord.server.internal.migration;

import org.jspecify.annotations.NullMarked;
