/** The file system operations that storage needs, as interfaces, so that tests can inject disk faults. */
@NullMarked
package io.coord.zab.internal.disk;

import org.jspecify.annotations.NullMarked;
