package io.coord.testkit.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaModifier.STATIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaField;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The published modules share a JVM with an application, so they must not depend on or change its global state. */
class LibraryIsolationTest {
    private static final Pattern UNMODIFIABLE_COLLECTION_CLASS =
            Pattern.compile("java\\.util\\.(ImmutableCollections\\$|Collections\\$(Unmodifiable|Empty)).*");
    private static final Pattern MUTABLE_HOLDER_CLASS =
            Pattern.compile("java\\.(util\\.concurrent\\.(atomic|locks)\\..*|lang\\.(ThreadLocal|StringBuilder))");

    /** A list that is modified only while its class is initialized. */
    private static final String SETTINGS_REGISTRY = "io.coord.server.internal.config.Settings.REGISTRY";

    @Test
    void librariesNeverExitJvm() {
        noClasses()
                .should()
                .accessTargetWhere(matchTarget("(System|Runtime)\\.(exit|halt|addShutdownHook)"))
                .check(Library.CLASSES);
    }

    @Test
    void librariesUseNoSystemProperty() {
        noClasses()
                .should()
                .accessTargetWhere(
                        matchTarget(
                                "System\\.(get|set|clear)Propert(y|ies)|Boolean\\.getBoolean|Integer\\.getInteger|Long\\.getLong"))
                .check(Library.CLASSES);
    }

    /** A ZooKeeper client may put SLF4J 1.7 on the class path, which lacks the fluent API in {@code org.slf4j.spi}. */
    @Test
    void librariesLogOnlyThroughSlf4jApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "ch.qos.logback..",
                        "java.util.logging..",
                        "org.apache.log4j..",
                        "org.apache.logging..",
                        "org.slf4j.spi..")
                .orShould()
                .accessTargetWhere(matchTarget("System\\.(out|err|getLogger)"))
                .check(Library.CLASSES);
    }

    @Test
    void librariesHaveNoMutableStaticState() {
        List<Field> staticFields = Library.CLASSES.stream()
                .flatMap(type -> type.getFields().stream())
                .filter(field -> field.getModifiers().contains(STATIC))
                .filter(field -> !field.getModifiers().contains(SYNTHETIC))
                .filter(field -> !field.getFullName().equals(SETTINGS_REGISTRY))
                .map(JavaField::reflect)
                .toList();

        assertThat(staticFields)
                .isNotEmpty()
                .filteredOn(LibraryIsolationTest::isMutable)
                .as("static fields that are not final, or hold a modifiable collection or a mutable holder")
                .isEmpty();
    }

    private static boolean isMutable(Field field) {
        if (!Modifier.isFinal(field.getModifiers())) {
            return true;
        }
        if (Collection.class.isAssignableFrom(field.getType()) || Map.class.isAssignableFrom(field.getType())) {
            return !UNMODIFIABLE_COLLECTION_CLASS
                    .matcher(readStaticField(field).getClass().getName())
                    .matches();
        }
        return MUTABLE_HOLDER_CLASS.matcher(field.getType().getName()).matches();
    }

    private static Object readStaticField(Field field) {
        try {
            field.setAccessible(true);
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new AssertionError("cannot read " + field, e);
        }
    }

    /** Matches calls, method references and field accesses whose target in {@code java.lang} matches {@code regex}. */
    private static DescribedPredicate<JavaAccess<?>> matchTarget(String regex) {
        Pattern pattern = Pattern.compile("java\\.lang\\.(" + regex + ")");
        return describe(
                "the target matches " + regex,
                access -> pattern.matcher(access.getTargetOwner().getName() + "." + access.getName())
                        .matches());
    }
}
