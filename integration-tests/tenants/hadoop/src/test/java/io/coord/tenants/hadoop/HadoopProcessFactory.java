package io.coord.tenants.hadoop;

import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.JavaCommandBuilder;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Creates Hadoop processes that share one configuration file. */
final class HadoopProcessFactory {
    /** Hadoop's own scripts pass this on Java 17 and later. */
    private static final List<String> JVM_FLAGS = List.of("--add-opens=java.base/java.lang=ALL-UNNAMED");

    private final Testbed testbed;
    private final Path configDirectory;

    /** @param configFileName the name of the file that the processes load from the class path */
    HadoopProcessFactory(Testbed testbed, Path configDirectory, String configFileName, Map<String, String> settings)
            throws IOException {
        this.testbed = testbed;
        this.configDirectory = configDirectory;
        Configuration site = new Configuration(/* loadDefaults= */ false);
        settings.forEach(site::set);
        try (OutputStream out = Files.newOutputStream(configDirectory.resolve(configFileName))) {
            site.writeXml(out);
        }
    }

    ChildProcess createProcess(String name, Class<?> mainClass, String... arguments) throws IOException {
        JavaCommandBuilder commandBuilder =
                JavaCommandBuilder.forDistribution("hadoop").addFlags(JVM_FLAGS).addConfigDirectory(configDirectory);
        return testbed.createProcess(name, commandBuilder.buildCommand(mainClass.getName(), arguments));
    }
}
