package io.coord.testkit.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.jr.ob.JSON;

/**
 * The response to an HTTP request sent over a plain socket, because the JDK's client does not allow setting the Host
 * header.
 */
record RawHttpResponse(int statusCode, String body) {
    static RawHttpResponse sendGet(URI serverUri, String path, String... headers) throws IOException {
        return sendRequest("GET", serverUri, path, headers);
    }

    static RawHttpResponse sendRequest(String method, URI serverUri, String path, String... headers)
            throws IOException {
        StringBuilder request = new StringBuilder(method + " " + path + " HTTP/1.1\r\n");
        if (Stream.of(headers).noneMatch(header -> header.startsWith("Host:"))) {
            request.append("Host: " + serverUri.getAuthority() + "\r\n");
        }
        Stream.of(headers).forEach(header -> request.append(header).append("\r\n"));
        try (Socket socket = new Socket(serverUri.getHost(), serverUri.getPort())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write((request + "\r\n").getBytes(UTF_8));
            String response = new String(socket.getInputStream().readAllBytes(), UTF_8);
            return new RawHttpResponse(
                    Integer.parseInt(response.substring(9, 12)), response.substring(response.indexOf("\r\n\r\n") + 4));
        }
    }

    Map<String, Object> parseJson() throws IOException {
        return JSON.std.mapFrom(body);
    }
}
