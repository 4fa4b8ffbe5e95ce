package io.coord.server.session;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One page of a node's child names, in unspecified order. A child that exists throughout the listing appears on exactly
 * one page.
 *
 * @see CoordSession#pageChildren
 */
public interface ChildPage {
    /** Returns the child names on this page. */
    List<String> names();

    /** Returns whether another page follows. */
    boolean hasNext();

    /**
     * Reads the next page. The future fails with {@link SessionException.Code#STALE_PAGE} if the session has
     * reconnected since the first page was read.
     *
     * @throws java.util.NoSuchElementException if this is the last page
     */
    CompletableFuture<ChildPage> next();
}
