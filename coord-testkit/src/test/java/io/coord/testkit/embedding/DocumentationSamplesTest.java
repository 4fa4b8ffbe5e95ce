package io.coord.testkit.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles the Java blocks of README.md and docs/*.md. A block with an unindented type declaration is compiled as class
 * members, and any other block as a method body. Each block may use {@link #DEFAULT_IMPORTS} and
 * {@link #PREDECLARED_FIELDS}, and may add imports.
 */
class DocumentationSamplesTest {
    private static final Path PROJECT_ROOT = Path.of("..");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");
    private static final Pattern IMPORT_STATEMENT = Pattern.compile("(?m)^import .*;");
    private static final Pattern TYPE_DECLARATION = Pattern.compile("(?m)^(public |final )*(class|record|interface) ");

    private static final List<String> DEFAULT_IMPORTS = List.of(
            "io.coord.server.*",
            "io.coord.server.client.*",
            "io.coord.server.recipe.*",
            "io.coord.server.session.*",
            "io.coord.testkit.*",
            "java.nio.file.*",
            "java.time.*",
            "java.util.*",
            "java.util.concurrent.*",
            "org.apache.curator.framework.*",
            "org.apache.curator.retry.*",
            "org.apache.zookeeper.ZooKeeper",
            "org.junit.jupiter.api.*",
            "org.junit.jupiter.api.extension.*",
            "static java.nio.charset.StandardCharsets.UTF_8",
            "static org.assertj.core.api.Assertions.*");

    private static final String PREDECLARED_FIELDS =
            "CoordServer server; CoordClient client; CoordSession session; CoordEnsemble ensemble; org.slf4j.Logger log;";

    @TempDir
    private Path outputDirectory;

    @Test
    void everySampleCompiles() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> docs = Files.list(PROJECT_ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(Stream.of(PROJECT_ROOT.resolve("README.md")), docs)
                    .filter(file -> file.toString().endsWith(".md") && Files.exists(file))
                    .toList()) {
                sources.addAll(extractSamples(page));
            }
        }

        assertThat(compileAndGetErrors(sources)).isEmpty();
    }

    @Test
    void reportsCompileErrorWithPageAndLineNumber() throws IOException {
        Path page = Files.writeString(outputDirectory.resolve("guide.md"), "Text\n\n```java\nserver.fly();\n```\n");

        assertThat(compileAndGetErrors(extractSamples(page))).contains("guide.java:4", "fly()");
    }

    /** Writes one source file per Java block of {@code page}, preserving the page's line numbers. */
    private List<Path> extractSamples(Path page) throws IOException {
        String text = Files.readString(page);
        String pageName = page.getFileName().toString().replace(".md", "").replaceAll("\\W", "_");
        List<Path> sources = new ArrayList<>();
        for (MatchResult block : JAVA_BLOCK.matcher(text).results().toList()) {
            String lineBreaks = text.substring(0, block.start(1)).replaceAll("[^\n]", "");
            String packageName = "at_" + pageName + "_" + lineBreaks.length();
            Path source =
                    Files.createDirectory(outputDirectory.resolve(packageName)).resolve(pageName + ".java");
            sources.add(Files.writeString(
                    source, "package " + packageName + ";" + wrapInClass(lineBreaks + block.group(1))));
        }
        return sources;
    }

    private static String wrapInClass(String sample) {
        String imports = Stream.concat(
                        DEFAULT_IMPORTS.stream().map(name -> "import " + name + ";"),
                        IMPORT_STATEMENT.matcher(sample).results().map(MatchResult::group))
                .collect(Collectors.joining());
        String code = IMPORT_STATEMENT.matcher(sample).replaceAll("");
        String members = TYPE_DECLARATION.matcher(code).find() ? code : "void run() throws Exception {" + code + "}";
        return imports + "class Sample {" + PREDECLARED_FIELDS + members + "}";
    }

    private String compileAndGetErrors(List<Path> sources) throws IOException {
        if (sources.isEmpty()) {
            return "";
        }
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StringWriter errors = new StringWriter();
        try (StandardJavaFileManager fileManager = javac.getStandardFileManager(null, null, null)) {
            List<String> options = List.of("-proc:none", "-d", outputDirectory.toString());
            boolean compiled = javac.getTask(
                            errors, fileManager, null, options, null, fileManager.getJavaFileObjectsFromPaths(sources))
                    .call();
            return compiled ? "" : errors.toString();
        }
    }
}
