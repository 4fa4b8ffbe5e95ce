/** The replicated log. It has no public API. */
module io.coord.zab {
    requires org.slf4j;
    requires static org.jspecify;

    exports io.coord.zab.internal to
            io.coord.server;
    exports io.coord.zab.internal.api to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.zab.internal.consensus to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.zab.internal.disk to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.zab.internal.log to
            io.coord.server,
            io.coord.testkit;
    exports io.coord.zab.internal.membership to
            io.coord.server;
    exports io.coord.zab.internal.storage to
            io.coord.server;
}
