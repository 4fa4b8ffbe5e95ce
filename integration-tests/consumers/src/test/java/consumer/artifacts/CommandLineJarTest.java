package consumer.artifacts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineJarTest {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    @Test
    void ensembleCommandServesWithoutJvmWarning(@TempDir Path directory) throws Exception {
        int clientPort;
        int peerPort;
        try (ServerSocket clientSocket = new ServerSocket(0, 1, LOOPBACK);
                ServerSocket peerSocket = new ServerSocket(0, 1, LOOPBACK)) {
            clientPort = clientSocket.getLocalPort();
            peerPort = peerSocket.getLocalPort();
        }
        Process process = JavaLauncher.startJava(
                "-Dzookeeper.admin.serverPort=0",
                "-jar",
                System.getProperty("coord.jar"),
                "ensemble",
                "--size=1",
                "--port=" + clientPort,
                "--peer-port=" + peerPort,
                "--data-dir=" + directory);
        try {
            String output = readUntilReady(process);
            assertEquals("imok", sendRuok(clientPort));
            process.toHandle().destroy();
            output += process.inputReader().readAllAsString();

            assertFalse(output.contains("WARNING"), output);
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private static String readUntilReady(Process process) throws IOException {
        StringBuilder output = new StringBuilder();
        while (output.indexOf("Connect string: ") < 0) {
            String line = process.inputReader().readLine();
            assertNotNull(line, () -> "the process exited after printing:\n" + output);
            output.append(line).append('\n');
        }
        return output.toString();
    }

    private static String sendRuok(int port) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.getOutputStream().write("ruok".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
