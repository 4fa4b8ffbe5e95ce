package io.coord.testkit.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the public API with the signatures recorded in {@code config/public-api.txt}. */
class PublicApiTest {
    private static final Path RECORDED_SIGNATURES_FILE = Path.of("../config/public-api.txt");
    private static final Path UPDATED_SIGNATURES_FILE = Path.of("target/public-api.txt");
    private static final Pattern QUALIFIED_TYPE_NAME = Pattern.compile("\\b([a-z]\\w*\\.)+[A-Z][\\w$]*");

    /** The packages of the two optional integrations, which name their library's types. */
    private static final Pattern INTEGRATION_TYPE_NAME =
            Pattern.compile("(io\\.micrometer\\.core\\.instrument|org\\.junit\\.jupiter\\.api\\.extension)\\..*");

    private final List<Class<?>> apiTypes = Library.CLASSES.stream()
            .filter(type -> !type.getPackageName().contains(".internal"))
            .<Class<?>>map(JavaClass::reflect)
            .filter(ApiSignatures::isAccessible)
            .toList();

    @Test
    void losesNoRecordedSignature() throws IOException {
        List<String> currentSignatures = listCurrentSignatures();

        assertThat(Files.readAllLines(RECORDED_SIGNATURES_FILE))
                .isNotEmpty()
                .filteredOn(signature -> !currentSignatures.contains(signature))
                .as("signatures that were removed or changed, which breaks applications; restore them")
                .isEmpty();
    }

    @Test
    void recordsEverySignatureInSortedOrder() throws IOException {
        List<String> currentSignatures = listCurrentSignatures();
        List<String> recordedSignatures = Files.readAllLines(RECORDED_SIGNATURES_FILE);
        Files.write(
                UPDATED_SIGNATURES_FILE,
                Stream.concat(recordedSignatures.stream(), currentSignatures.stream())
                        .distinct()
                        .sorted()
                        .toList());
        String instruction = "to record additions, run: cp coord-testkit/target/public-api.txt config/";

        assertThat(currentSignatures)
                .filteredOn(signature -> !recordedSignatures.contains(signature))
                .as("new signatures; " + instruction)
                .isEmpty();
        assertThat(recordedSignatures).as(instruction).isSorted();
    }

    @Test
    void exposesNoInternalOrThirdPartyType() {
        List<String> apiTypeNames = apiTypes.stream().map(Class::getName).toList();

        assertThat(apiTypes).isNotEmpty().allSatisfy(type -> {
            boolean isIntegration = type.getPackageName().matches(".*\\.(junit|metrics)");
            assertThat(listExposedTypeNames(type))
                    .filteredOn(name -> !name.matches("javax?\\..*") && !apiTypeNames.contains(name))
                    .filteredOn(name -> !(isIntegration
                            && INTEGRATION_TYPE_NAME.matcher(name).matches()))
                    .as("types outside the API and the JDK that %s exposes", type.getName())
                    .isEmpty();
        });
    }

    private List<String> listCurrentSignatures() {
        return apiTypes.stream().flatMap(ApiSignatures::listSignatures).toList();
    }

    private static List<String> listExposedTypeNames(Class<?> type) {
        return ApiSignatures.listDeclarations(type)
                .flatMap(declaration -> QUALIFIED_TYPE_NAME.matcher(declaration).results())
                .map(MatchResult::group)
                .toList();
    }
}
