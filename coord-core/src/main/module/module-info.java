/** The znode state machine. It has no public API. */
module io.coord.core {
    requires static org.jspecify;

    exports io.coord.core.internal to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.core.internal.command to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.core.internal.session to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.core.internal.tree to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.core.internal.acl to
            io.coord.server;
    exports io.coord.core.internal.encoding to
            io.coord.server;
    exports io.coord.core.internal.watch to
            io.coord.server;
}
