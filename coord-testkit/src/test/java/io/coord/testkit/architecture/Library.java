package io.coord.testkit.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A published module. Its classes are read from its build directory, which is the same in every Maven phase and holds
 * neither tests nor relocated classes.
 */
enum Library {
    CORE,
    ZAB,
    SERVER,
    TESTKIT;

    /** The classes of all four. */
    static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(Stream.of(values()).map(Library::getClassDirectory).toList());

    /** Returns the module's name, which is also the prefix of its packages. */
    String getModuleName() {
        return "io.coord." + name().toLowerCase(Locale.ROOT);
    }

    boolean containsPackage(String packageName) {
        return (packageName + ".").startsWith(getModuleName() + ".");
    }

    Path getClassDirectory() {
        return getProjectDirectory().resolve("target/classes");
    }

    Path getDescriptorSource() {
        return getProjectDirectory().resolve("src/main/module/module-info.java");
    }

    private Path getProjectDirectory() {
        return Path.of("..", "coord-" + name().toLowerCase(Locale.ROOT));
    }
}
