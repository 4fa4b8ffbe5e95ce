package io.coord.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.model.SpinVerifier.Counterexample;
import io.coord.model.SpinVerifier.Incomplete;
import io.coord.model.SpinVerifier.SearchResult;
import io.coord.model.SpinVerifier.Verified;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ConsensusModelTest {
    private static final List<String> SAFETY_ASSERTIONS =
            List.of("oneLeaderPerEpoch", "oneCommittedEntryPerIndex", "leaderHasCommittedEntries");

    /** The bounds of an exhaustive search. The voters are symmetric, so an accident on member 0 represents each. */
    enum Bounds {
        ELECTIONS("MAX_EPOCH=4 MAX_INDEX=4"),
        CHANGE("MAX_EPOCH=3 MAX_INDEX=4 MIN_TARGET_VOTER_COUNT=1"),
        ACCIDENT("MAX_EPOCH=3 MAX_INDEX=4 ACCIDENT_MEMBER=0"),
        ACCIDENT_AND_CHANGE("MAX_EPOCH=2 MAX_INDEX=4 ACCIDENT_MEMBER=0 MIN_TARGET_VOTER_COUNT=2"),
        ACCIDENT_AND_CHANGE_IN_THREE_EPOCHS("MAX_EPOCH=3 MAX_INDEX=3 ACCIDENT_MEMBER=0 MIN_TARGET_VOTER_COUNT=2"),
        JOIN_WITH_VOTER_ACCIDENT(
                "MAX_EPOCH=2 MAX_INDEX=4 ACCIDENT_MEMBER=0 MIN_TARGET_VOTER_COUNT=2 BOOTSTRAP_VOTER_COUNT=2"),
        JOIN_WITH_JOINER_ACCIDENT(
                "MAX_EPOCH=2 MAX_INDEX=4 ACCIDENT_MEMBER=2 MIN_TARGET_VOTER_COUNT=2 BOOTSTRAP_VOTER_COUNT=2");

        private final List<String> macros;

        Bounds(String macros) {
            this.macros = List.of(macros.split(" "));
        }

        List<String> withMacro(String macro) {
            return Stream.concat(macros.stream(), Stream.of(macro)).toList();
        }
    }

    @ParameterizedTest
    @EnumSource
    void agreementAndDurabilityHoldInEveryState(Bounds bounds) throws Exception {
        SearchResult result = new SpinVerifier(bounds.name(), bounds.macros)
                .withOptimization()
                .runSearch();

        assertThat(result).isInstanceOf(Verified.class);
        System.out.println(bounds + ": " + result);
    }

    @ParameterizedTest
    @CsvSource({
        "FAULT_COUNT_UNRECORDED_ID, ACCIDENT",
        "FAULT_COUNT_CHANGED_ID, ACCIDENT",
        "FAULT_COUNT_ID_WITHOUT_PRE_VOTE, ACCIDENT",
        "FAULT_REPEAT_VOTE_FOR_NEW_DIRECTORY, ACCIDENT",
        "FAULT_READMIT_WITHOUT_REJOIN_ENTRY, ACCIDENT",
        "FAULT_COMMIT_EARLIER_EPOCH, ELECTIONS",
        "FAULT_SKIP_JOINT_CONSENSUS, CHANGE"
    })
    void plantedFaultViolatesSafety(String fault, Bounds bounds) throws Exception {
        assertViolation(new SpinVerifier(fault, bounds.withMacro(fault)), SAFETY_ASSERTIONS);
    }

    @ParameterizedTest
    @CsvSource({
        "COMMIT_AFTER_READMISSION, ACCIDENT",
        "ELECTION_OF_READMITTED_MEMBER, ACCIDENT",
        "ALL_VOTERS_ELECTION_AFTER_ACCIDENT, ACCIDENT",
        "COMPLETED_MEMBERSHIP_CHANGE, ACCIDENT_AND_CHANGE"
    })
    void goalIsReachable(String goal, Bounds bounds) throws Exception {
        assertViolation(new SpinVerifier(goal, bounds.withMacro("GOAL=" + goal)), List.of("goalNotReached"));
    }

    /** A limit of the protocol: the member's config again lists only itself, so its own vote elects it. */
    @Test
    void accidentOnFormerSingleVoterViolatesSafety() throws Exception {
        List<String> macros =
                List.of("MAX_EPOCH=2", "ACCIDENT_MEMBER=0", "MIN_TARGET_VOTER_COUNT=3", "BOOTSTRAP_VOTER_COUNT=1");

        assertViolation(new SpinVerifier("FORMER_SINGLE_VOTER", macros), SAFETY_ASSERTIONS);
    }

    @Test
    void searchThatReachesDepthLimitIsIncomplete() throws Exception {
        assertIncomplete(new SpinVerifier("DEPTH_LIMIT", Bounds.ELECTIONS.macros).withMaxDepth(20), "depth too small");
    }

    @Test
    void searchThatReachesMemoryLimitIsIncomplete() throws Exception {
        assertIncomplete(
                new SpinVerifier("MEMORY_LIMIT", Bounds.ELECTIONS.macros).withMaxMemoryMegabytes(140), "MEMLIM bound");
    }

    private static void assertViolation(SpinVerifier verifier, List<String> expectedAssertions) throws Exception {
        assertThat(verifier.runSearch())
                .isInstanceOfSatisfying(
                        Counterexample.class,
                        counterexample -> assertThat(counterexample.assertion()).isIn(expectedAssertions));
    }

    private static void assertIncomplete(SpinVerifier verifier, String expectedCause) throws Exception {
        assertThat(verifier.runSearch())
                .isInstanceOfSatisfying(
                        Incomplete.class,
                        incomplete -> assertThat(incomplete.output()).contains(expectedCause));
    }
}
