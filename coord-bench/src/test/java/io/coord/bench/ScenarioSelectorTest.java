package io.coord.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.coord.bench.scenario.BenchScenario;
import io.coord.bench.scenario.BenchSuite;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScenarioSelectorTest {
    @Test
    void groupsScenariosThatShareAnEnsemble() {
        assertThat(ScenarioSelector.selectGroups(
                        BenchSuite.createAll(), List.of("topology", "curator-lock", "get", "delay")))
                .map(group -> group.stream()
                        .map(selected -> selected.scenario().name())
                        .toList())
                .containsExactly(List.of("get", "curator-lock"), List.of("five-members"), List.of("delay"));
    }

    @Test
    void rejectsUnknownName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ScenarioSelector.selectGroups(BenchSuite.createAll(), List.of("get", "gett")))
                .withMessageContaining("[gett]");
    }

    @Test
    void suiteAndScenarioNamesAreUnique() {
        assertThat(BenchSuite.createAll().stream()
                        .flatMap(suite -> Stream.concat(
                                Stream.of(suite.name()),
                                suite.scenarios().stream().map(BenchScenario::name))))
                .doesNotHaveDuplicates();
    }
}
