package io.coord.server.session;

/**
 * The result of creating a node.
 *
 * @param path the node's actual path, including the sequence number of a sequential node
 * @param stat the node's metadata at creation
 */
public record CreatedNode(String path, Stat stat) {}
