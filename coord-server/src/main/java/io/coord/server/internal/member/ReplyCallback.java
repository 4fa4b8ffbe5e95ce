package io.coord.server.internal.member;

import io.coord.core.internal.command.RequestResult;

/** Receives the result of one request. It is not called if the connection closes first. */
@FunctionalInterface
public interface ReplyCallback {
    /** Receives {@code result}, which may share arrays with the data tree and so is valid only during this call. */
    void onReply(long zxid, RequestResult result);
}
