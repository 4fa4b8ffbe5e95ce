package io.coord.bench.scenario;

/** A measurement that {@code name} selects on the command line. */
public record BenchScenario(String name, String title, Body body) {
    /** Measures one server and reports rows to the context. An exception fails only this scenario. */
    @FunctionalInterface
    public interface Body {
        void run(ScenarioContext context) throws Exception;
    }
}
