package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.text.TextEscaper;
import io.coord.server.internal.transport.NettyTransport;
import org.slf4j.LoggerFactory;

/**
 * The entry point of coord.jar. Exits with 1 if a server fails to start or fails while running, and with 2 on a usage
 * error.
 */
public final class Main {
    private static final int EXIT_FAILURE = 1;

    private Main() {}

    /** Runs one command and exits the process. */
    public static void main(String[] args) {
        LogbackProvider.install();
        NettyTransport.disableLeakDetection();
        System.exit(
                isServerWithoutOptions(args)
                        ? runCommand(() -> ServerCommand.runWithoutOptions(args))
                        : CoordCommand.execute(args));
    }

    /** Runs a command and returns its exit code, printing the cause of a failure as one line. */
    static int runCommand(Runnable command) {
        try {
            command.run();
            return 0;
        } catch (CoordException e) {
            LoggerFactory.getLogger(Main.class).debug("Command failed", e);
            System.err.println("coord: " + TextEscaper.escapeNonPrintable(String.valueOf(e.getMessage())));
            return EXIT_FAILURE;
        }
    }

    /**
     * Detects {@code server [file]}, the form of a production restart. It needs no parser, and picocli takes over 100
     * ms to load.
     */
    private static boolean isServerWithoutOptions(String[] args) {
        return (args.length == 1 || (args.length == 2 && !args[1].startsWith("-"))) && args[0].equals("server");
    }
}
