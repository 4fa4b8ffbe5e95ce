package io.coord.server.internal.admin.http;

import io.netty.handler.codec.http.HttpResponseStatus;

/** Rejects a request with the HTTP status and the error message to send to the client. */
final class HttpStatusException extends Exception {
    private final transient AdminResponse response;

    HttpStatusException(HttpResponseStatus status, String reason) {
        super(reason, null, false, false);
        response = AdminResponse.ofError(status, reason);
    }

    AdminResponse getResponse() {
        return response;
    }
}
