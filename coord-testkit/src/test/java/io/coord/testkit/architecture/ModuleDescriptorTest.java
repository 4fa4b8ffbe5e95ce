package io.coord.testkit.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The descriptors are added to the finished jars, so the compiler does not check them against the code. */
class ModuleDescriptorTest {
    private static final Pattern EXPORTS_DIRECTIVE = Pattern.compile("exports\\s+([\\w.]+)(?:\\s+to\\s+([^;]+))?;");
    private static final Pattern CLASS_REFERENCE = Pattern.compile("(io/coord(?:/[a-z]+)+)/[A-Z]\\w*(?![\\w./])");

    /** An {@code exports} directive. It is unqualified if {@code targetModules} is empty. */
    private record Export(String packageName, List<String> targetModules) {
        boolean isVisibleTo(Library library) {
            return targetModules.isEmpty() || targetModules.contains(library.getModuleName());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVER", "TESTKIT"})
    void everyPackageUsedFromAnotherModuleIsExported(Library library) throws IOException {
        Set<String> usedPackages = findReferencedPackages(library);
        usedPackages.removeIf(library::containsPackage);
        assertThat(usedPackages).isNotEmpty();

        for (Library provider : Library.values()) {
            readExports(provider).stream()
                    .filter(export -> export.isVisibleTo(library))
                    .forEach(export -> usedPackages.remove(export.packageName()));
        }

        assertThat(usedPackages)
                .as("packages that %s uses and no module-info.java exports to it", library.getModuleName())
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void everyExportedPackageExists(Library library) throws IOException {
        List<String> packageNames = Library.CLASSES.stream()
                .map(JavaClass::getPackageName)
                .filter(library::containsPackage)
                .distinct()
                .toList();

        assertThat(readExports(library)).isNotEmpty().map(Export::packageName).isSubsetOf(packageNames);
    }

    private static List<Export> readExports(Library library) throws IOException {
        return EXPORTS_DIRECTIVE
                .matcher(Files.readString(library.getDescriptorSource()))
                .results()
                .map(match -> new Export(
                        match.group(1),
                        match.group(2) == null
                                ? List.of()
                                : List.of(match.group(2).split("\\s*,\\s*"))))
                .toList();
    }

    /** Reads the constant pools, which also name the types in casts, switch labels and lambda signatures. */
    private static Set<String> findReferencedPackages(Library library) throws IOException {
        List<Path> classFiles;
        try (Stream<Path> files = Files.walk(library.getClassDirectory())) {
            classFiles =
                    files.filter(file -> file.toString().endsWith(".class")).toList();
        }
        Set<String> packageNames = new TreeSet<>();
        for (Path classFile : classFiles) {
            for (PoolEntry entry : ClassFile.of().parse(classFile).constantPool()) {
                if (entry instanceof Utf8Entry text) {
                    CLASS_REFERENCE
                            .matcher(text.stringValue())
                            .results()
                            .forEach(match -> packageNames.add(match.group(1).replace('/', '.')));
                }
            }
        }
        return packageNames;
    }
}
