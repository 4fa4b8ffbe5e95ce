package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.backup.IoErrorMessages;
import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** Base class of the commands that operate on a member's files, which they locate as {@code coord server} does. */
abstract class DataCommand implements Callable<Integer> {
    @Mixin
    private ConfigSources configSources = new ConfigSources();

    abstract void run() throws IOException;

    @Override
    public Integer call() {
        return Main.runCommand(() -> {
            try {
                run();
            } catch (IOException e) {
                throw new CoordException(IoErrorMessages.describeFailure(e), e);
            }
        });
    }

    ServerConfig loadConfig() {
        return configSources
                .createConfigBuilder(ProcessConfigSource.ofCurrentProcess())
                .build();
    }

    StorageConfig loadStorageConfig() {
        return loadConfig().toStorageConfig();
    }
}
