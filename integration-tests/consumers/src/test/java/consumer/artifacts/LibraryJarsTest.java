package consumer.artifacts;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Checks the published jars as an application with no other dependency receives them. */
class LibraryJarsTest {
    private static final List<String> ARTIFACT_IDS = List.of("coord-core", "coord-zab", "coord-server", "coord-testkit");

    private final List<Path> jars = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar"))
            .map(Path::of)
            .toList();

    @Test
    void dependsOnlyOnSlf4jApiAndJSpecify() {
        assertEquals(
                List.of("coord-core", "coord-server", "coord-testkit", "coord-zab", "jspecify", "slf4j-api"),
                jars.stream()
                        .map(LibraryJarsTest::getArtifactId)
                        .filter(artifactId -> !artifactId.matches("(junit|opentest4j|apiguardian).*"))
                        .sorted()
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "coord-core, io.coord.core, ''",
        "coord-zab, io.coord.zab, ''",
        "coord-server, io.coord.server, io.coord.server io.coord.server.client io.coord.server.metrics io.coord.server.recipe io.coord.server.session",
        "coord-testkit, io.coord.testkit, io.coord.testkit io.coord.testkit.junit"
    })
    void jarIsNamedModuleThatExportsOnlyApi(String artifactId, String moduleName, String apiPackages) {
        ModuleDescriptor module =
                ModuleFinder.of(findJar(artifactId)).find(moduleName).orElseThrow().descriptor();

        assertFalse(module.isAutomatic());
        assertFalse(module.isOpen());
        assertTrue(module.opens().isEmpty(), module.opens().toString());
        assertEquals(
                apiPackages,
                module.exports().stream()
                        .filter(export -> !export.isQualified())
                        .map(ModuleDescriptor.Exports::source)
                        .sorted()
                        .collect(Collectors.joining(" ")));
        module.packages().forEach(name -> assertTrue(name.startsWith(moduleName), name));
    }

    @ParameterizedTest
    @FieldSource("ARTIFACT_IDS")
    void jarHasLicenseNoticeSourcesAndJavadoc(String artifactId) throws IOException {
        Path jar = findJar(artifactId);

        try (JarFile contents = new JarFile(jar.toFile())) {
            for (String entryName : List.of("META-INF/LICENSE", "META-INF/NOTICE")) {
                assertNotNull(contents.getEntry(entryName), entryName);
            }
        }
        for (String suffix : List.of("-sources.jar", "-javadoc.jar")) {
            assertTrue(Files.exists(Path.of(jar.toString().replaceFirst("\\.jar$", suffix))), suffix);
        }
    }

    private Path findJar(String artifactId) {
        return jars.stream()
                .filter(jar -> getArtifactId(jar).equals(artifactId))
                .findFirst()
                .orElseThrow();
    }

    private static String getArtifactId(Path jar) {
        return jar.getFileName().toString().replaceFirst("-\\d.*", "");
    }
}
