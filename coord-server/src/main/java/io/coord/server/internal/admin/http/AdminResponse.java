package io.coord.server.internal.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.admin.JsonObject;
import io.coord.server.internal.backup.Backup.BackupSource;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import tools.jackson.jr.ob.JSON;

/** An HTTP response of the admin server. */
sealed interface AdminResponse {
    JSON JSON_WRITER = JSON.builder()
            .enable(JSON.Feature.PRETTY_PRINT_OUTPUT, JSON.Feature.WRITE_NULL_PROPERTIES)
            .build();

    /** A response whose body is in memory. */
    record Buffered(HttpResponseStatus status, String contentType, byte[] body) implements AdminResponse {}

    /** A backup of unknown length, which is written by a thread that may block. */
    record Streamed(Map<String, String> headers, BackupSource body) implements AdminResponse {}

    static AdminResponse ofJson(HttpResponseStatus status, JsonObject body) {
        return new Buffered(status, "application/json", JSON_WRITER.asBytes(body));
    }

    static AdminResponse ofJson(JsonObject body) {
        return ofJson(HttpResponseStatus.OK, body);
    }

    static AdminResponse ofError(HttpResponseStatus status, String message) {
        return ofJson(status, JsonObject.of("error", message));
    }

    static AdminResponse ofText(HttpResponseStatus status, String contentType, String text) {
        return new Buffered(status, contentType + "; charset=utf-8", text.getBytes(UTF_8));
    }
}
