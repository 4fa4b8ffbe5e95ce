/**
 * Admin queries against a running server. {@link io.coord.server.internal.admin.AdminQueryService} collects the data on the
 * event loop, in slices if it is large. Four-letter commands, HTTP admin commands, metrics and the console all render
 * the same data.
 */
@NullMarked
package io.coord.server.internal.admin;

import org.jspecify.annotations.NullMarked;
