package io.coord.bench;

import io.coord.bench.scenario.BenchScenario;
import io.coord.bench.scenario.BenchSuite;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Resolves command-line names to groups of scenarios. A group runs to completion on one server before the next. */
final class ScenarioSelector {
    record SelectedScenario(BenchSuite suite, BenchScenario scenario) {}

    private ScenarioSelector() {}

    /**
     * Returns the scenarios that share an ensemble as the first group, then one group per other scenario. Empty
     * {@code names} selects all scenarios.
     */
    static List<List<SelectedScenario>> selectGroups(List<BenchSuite> suites, List<String> names) {
        Set<String> unknownNames = new LinkedHashSet<>(names);
        List<SelectedScenario> sharedGroup = new ArrayList<>();
        List<List<SelectedScenario>> groups = new ArrayList<>(List.of(sharedGroup));
        for (BenchSuite suite : suites) {
            unknownNames.remove(suite.name());
            for (BenchScenario scenario : suite.scenarios()) {
                if (unknownNames.remove(scenario.name()) || names.contains(suite.name()) || names.isEmpty()) {
                    if (suite.runMode() == BenchSuite.RunMode.SHARED) {
                        sharedGroup.add(new SelectedScenario(suite, scenario));
                    } else {
                        groups.add(List.of(new SelectedScenario(suite, scenario)));
                    }
                }
            }
        }
        if (!unknownNames.isEmpty()) {
            throw new IllegalArgumentException("unknown suite or scenario names " + unknownNames + "; see --list");
        }
        groups.removeIf(List::isEmpty);
        return groups;
    }
}
