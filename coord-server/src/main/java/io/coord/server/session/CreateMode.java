package io.coord.server.session;

/** The lifetime of a new node, and whether a ten-digit sequence number is appended to its name. */
public enum CreateMode {
    /** The node exists until it is deleted. */
    PERSISTENT,
    /** Like {@link #PERSISTENT}, with a sequence number appended to the name. */
    PERSISTENT_SEQUENTIAL,
    /** The node is deleted when the session that created it ends. */
    EPHEMERAL,
    /** Like {@link #EPHEMERAL}, with a sequence number appended to the name. */
    EPHEMERAL_SEQUENTIAL,
    /** The server deletes the node some time after its last child has been deleted. */
    CONTAINER
}
