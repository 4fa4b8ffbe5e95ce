/**
 * The admin HTTP server and its web console. These classes are loaded only if the server is enabled, so an application
 * that leaves it disabled needs neither Netty's HTTP codec nor Jackson.
 */
@NullMarked
package io.coord.server.internal.admin.http;

import org.jspecify.annotations.NullMarked;
