package io.coord.core.internal.watch;

/** The state of a watcher that has registered a watch. */
final class WatcherState {
    final Watcher watcher;
    final WatchQuota quota;

    /** The id of the last event dispatched to the watcher. Deduplicates an event that matches several watches. */
    long lastEventId;

    WatcherState(Watcher watcher, WatchQuota quota) {
        this.watcher = watcher;
        this.quota = quota;
    }
}
