package io.coord.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.junit.CoordExtension;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

class CoordExtensionTest {
    private static final Set<CoordEnsemble> PER_TEST_ENSEMBLES = new HashSet<>();
    private static final Set<String> REPORTED_SET_UPS = new HashSet<>();
    private static final Set<CoordEnsemble> PER_CLASS_ENSEMBLES = new HashSet<>();

    @AfterAll
    static void assertPerTestEnsemblesClosed() {
        assertThat(PER_TEST_ENSEMBLES.stream().flatMap(ensemble -> ensemble.members().stream()))
                .noneMatch(EnsembleMember::isRunning);
    }

    @Nested
    @ExtendWith(CoordExtension.class)
    class PerTest {
        private CoordEnsemble beforeEachEnsemble;

        @BeforeEach
        void captureEnsemble(CoordEnsemble ensemble) {
            beforeEachEnsemble = ensemble;
        }

        @RepeatedTest(2)
        void eachTestGetsNewEnsembleSharedWithBeforeEach(CoordEnsemble ensemble) {
            assertThat(ensemble).isSameAs(beforeEachEnsemble);
            assertThat(PER_TEST_ENSEMBLES.add(ensemble)).isTrue();
        }
    }

    @Nested
    class PerClass {
        @RegisterExtension
        static final CoordExtension COORD =
                CoordExtension.perClass(CoordEnsemble.builder().members(1));

        @RepeatedTest(2)
        void allTestsShareOneEnsemble(CoordEnsemble ensemble) {
            PER_CLASS_ENSEMBLES.add(ensemble);

            assertThat(PER_CLASS_ENSEMBLES).hasSize(1);
            assertThat(ensemble.members()).singleElement().matches(EnsembleMember::isReady);
        }
    }

    @Nested
    class StaticAccess {
        @RegisterExtension
        static final CoordExtension COORD =
                CoordExtension.perClass(CoordEnsemble.builder().members(1));

        @Test
        void staticMethodAndParameterShareOneEnsemble(CoordEnsemble ensemble) {
            assertThat(EARLY_ENSEMBLE).isSameAs(ensemble).isSameAs(COORD.ensemble());
        }

        private static final CoordEnsemble EARLY_ENSEMBLE = COORD.ensemble();
    }

    @Nested
    @ExtendWith({FailureReportVerifier.class, CoordExtension.class})
    class FailingSetUp {
        @BeforeEach
        void failWithEnsemble(CoordEnsemble ensemble) {
            ensemble.member(1).shiftClock(Duration.ofMillis(5));
            throw new AssertionError("intentional failure");
        }

        @Test
        void failureInBeforeEachGetsTheReport(TestInfo test) {
            assertThat(REPORTED_SET_UPS).contains(test.getDisplayName());
        }
    }

    /** JUnit invokes handlers in reverse registration order, so this one sees the report that the extension added. */
    static final class FailureReportVerifier
            implements TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler {
        @Override
        public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable failure) {
            assertThat(failure.getSuppressed()[0]).hasMessageContaining("clock shifted by 5 ms");
            REPORTED_SET_UPS.add(context.getDisplayName());
        }

        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) {
            assertThat(failure).hasMessage("intentional failure");
            assertThat(failure.getSuppressed()[0])
                    .hasMessageContainingAll("member 1", "frozen", "stopped", "/node \"two\\u000alines\"");
        }
    }

    @Test
    @ExtendWith({FailureReportVerifier.class, CoordExtension.class})
    void attachesMemberStatesAndTreeToFailure(CoordEnsemble ensemble) {
        try (WireClient client = WireClient.connect(ensemble.member(1).connectString())) {
            client.call(WireRequest.create("/node", "two\nlines".getBytes(UTF_8), CreateMode.PERSISTENT));
        }
        ensemble.member(1).freeze();
        ensemble.member(2).kill();

        throw new AssertionError("intentional failure");
    }
}
