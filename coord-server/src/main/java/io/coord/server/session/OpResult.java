package io.coord.server.session;

import java.util.Optional;

/**
 * The result of one operation of a {@link CoordSession#multi} transaction.
 *
 * @param path the node's path, including the sequence number of a newly created sequential node
 * @param stat the node's metadata after an {@link Op.Create} or {@link Op.SetData}; empty for other operations
 */
public record OpResult(String path, Optional<Stat> stat) {}
