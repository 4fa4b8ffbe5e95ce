package io.coord.testkit.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.recipe.Hold;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A package depends only on packages in lower layers of its module. */
class PackageLayersTest {
    /** The packages of each layer, lowest layer first. Names are relative to the module's. */
    private static final Map<Library, List<List<String>>> LAYERS = Map.of(
            Library.CORE,
            List.of(
                    List.of(".internal.encoding", ".internal.table"),
                    List.of(".internal.acl"),
                    List.of(".internal.tree"),
                    List.of(".internal.command", ".internal.quota"),
                    List.of(".internal.session"),
                    List.of(".internal.watch"),
                    List.of(".internal")),
            Library.ZAB,
            List.of(
                    List.of(".internal.disk", ".internal.log"),
                    List.of(".internal.api", ".internal.storage"),
                    List.of(".internal.membership"),
                    List.of(".internal.message", ".internal.replicatedlog"),
                    List.of(".internal.consensus"),
                    List.of(".internal")),
            Library.SERVER,
            List.of(
                    List.of(".session"),
                    List.of(".internal.executor", ".internal.stats", ".internal.text", ".internal.transport"),
                    List.of(".internal.config", ".internal.recipe", ".metrics"),
                    List.of(".internal.membership", ".internal.security", ".recipe"),
                    List.of(".internal.backup", ".internal.member", ".internal.peer"),
                    List.of(".internal.client", ".internal.migration"),
                    List.of(".internal.client.netty", ".internal.inprocess"),
                    List.of(".internal.admin", ".internal.managed"),
                    List.of(".internal.runtime")));

    /** Packages that count as part of another. */
    private static final Map<String, String> MERGED_PACKAGES = Map.of(
            "io.coord.server",
            "io.coord.server.session",
            "io.coord.server.client",
            "io.coord.server.session",
            "io.coord.server.internal.admin.http",
            "io.coord.server.internal.admin",
            "io.coord.server.internal.member.audit",
            "io.coord.server.internal.member");

    @ParameterizedTest
    @EnumSource(names = {"CORE", "ZAB", "SERVER"})
    void packagesDependOnlyOnLowerLayers(Library library) {
        List<Dependency> crossPackageDependencies = Library.CLASSES.stream()
                .filter(type -> library.containsPackage(type.getPackageName()))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(dependency ->
                        library.containsPackage(dependency.getTargetClass().getPackageName()))
                .filter(dependency -> !getLayeredPackage(dependency.getOriginClass())
                        .equals(getLayeredPackage(dependency.getTargetClass())))
                .toList();

        assertThat(crossPackageDependencies)
                .isNotEmpty()
                .filteredOn(dependency -> getLayer(library, dependency.getTargetClass())
                        >= getLayer(library, dependency.getOriginClass()))
                .filteredOn(dependency -> !isBuilderFactory(dependency))
                .map(Dependency::getDescription)
                .as("dependencies on the same or a higher layer")
                .isEmpty();
    }

    @Test
    void coreDependsOnNoOtherModule() {
        noClasses()
                .that()
                .resideInAPackage("io.coord.core..")
                .should()
                .dependOnClassesThat()
                .resideOutsideOfPackages("io.coord.core..", "java..", "org.jspecify..")
                .check(Library.CLASSES);
    }

    @Test
    void zabDependsOnlyOnSlf4j() {
        noClasses()
                .that()
                .resideInAPackage("io.coord.zab..")
                .should()
                .dependOnClassesThat()
                .resideOutsideOfPackages("io.coord.zab..", "java..", "org.jspecify..", "org.slf4j")
                .check(Library.CLASSES);
    }

    /** {@link CoordServer#builder()} is the one upward edge. */
    private static boolean isBuilderFactory(Dependency dependency) {
        return dependency.getOriginClass().isEquivalentTo(CoordServer.class)
                && dependency.getTargetClass().isEquivalentTo(CoordServerBuilder.class);
    }

    /** Returns the package under which {@code type} appears in {@link #LAYERS}. The public builders are in runtime, and {@link Hold} is in the lowest layer. */
    private static String getLayeredPackage(JavaClass type) {
        if (type.isEquivalentTo(Hold.class)) {
            return "io.coord.server.session";
        }
        return type.getName().matches("io\\.coord\\.server\\.\\w+Builder(\\$.*)?")
                ? "io.coord.server.internal.runtime"
                : MERGED_PACKAGES.getOrDefault(type.getPackageName(), type.getPackageName());
    }

    private static int getLayer(Library library, JavaClass type) {
        String relativeName =
                getLayeredPackage(type).substring(library.getModuleName().length());
        List<List<String>> layers = LAYERS.get(library);
        for (int layer = 0; layer < layers.size(); layer++) {
            if (layers.get(layer).contains(relativeName)) {
                return layer;
            }
        }
        throw new AssertionError("package " + type.getPackageName() + " has no layer; add it to LAYERS");
    }
}
