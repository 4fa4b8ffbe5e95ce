package io.coord.testkit.differential;

/** A running server with an empty tree: its address and the action that stops it. */
record ServerUnderTest(String address, Runnable stopAction) implements AutoCloseable {
    @Override
    public void close() {
        stopAction.run();
    }
}
