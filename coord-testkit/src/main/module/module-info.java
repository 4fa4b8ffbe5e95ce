/** Ensembles for integration tests, with faults. */
module io.coord.testkit {
    requires transitive io.coord.server;
    requires io.coord.core;
    requires io.coord.zab;
    requires static org.jspecify;
    requires static org.junit.jupiter.api;

    exports io.coord.testkit;
    exports io.coord.testkit.junit;
}
