/** The embeddable server. */
module io.coord.server {
    requires io.coord.core;
    requires io.coord.zab;
    requires java.logging;
    requires java.naming;
    requires java.security.jgss;
    requires java.security.sasl;
    requires jdk.management;
    requires org.slf4j;
    requires static jdk.jfr;
    requires static jdk.unsupported;
    requires static micrometer.core;
    requires static org.jspecify;
    requires static org.xerial.snappy;

    exports io.coord.server;
    exports io.coord.server.client;
    exports io.coord.server.metrics;
    exports io.coord.server.recipe;
    exports io.coord.server.session;
    exports io.coord.server.internal.config to
            io.coord.testkit;
    exports io.coord.server.internal.executor to
            io.coord.testkit;
    exports io.coord.server.internal.member to
            io.coord.testkit;
    exports io.coord.server.internal.runtime to
            io.coord.testkit;
    exports io.coord.server.internal.text to
            io.coord.testkit;
    exports io.coord.server.internal.transport to
            io.coord.testkit;
}
