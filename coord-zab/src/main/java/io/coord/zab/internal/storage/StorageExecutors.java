package io.coord.zab.internal.storage;

import java.util.concurrent.Executor;

/**
 * The executors that storage runs on. Each must run its tasks serially, in submission order, and never inside
 * {@code execute}. Do not interrupt them: an interrupt closes the file channel in use.
 *
 * @param log writes and syncs the log and the hard state
 * @param background writes and reads snapshots, reads the log, and deletes files
 * @param eventLoop runs completion callbacks, on the thread that calls the storage
 */
public record StorageExecutors(Executor log, Executor background, Executor eventLoop) {}
