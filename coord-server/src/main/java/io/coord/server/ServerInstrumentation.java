package io.coord.server;

/** What {@code coord-testkit} attaches to a server in order to inject faults. Applications do not implement or use it. */
public interface ServerInstrumentation {}
