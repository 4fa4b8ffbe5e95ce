package io.coord.server.internal.inprocess;

import io.coord.core.internal.command.RequestResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request and its future. The calling thread creates it, the event loop sets its result, and the callback thread
 * completes the future.
 */
final class PendingRequest<T extends @Nullable Object> implements SessionCallback {
    /** Converts a result to the future's value, or throws the corresponding {@link SessionException}. */
    @FunctionalInterface
    interface ResultMapper<T extends @Nullable Object> {
        @Nullable
        T mapResult(RequestResult result, PendingRequest<T> request);
    }

    private final SessionRequest sessionRequest;
    private final String path;
    private final int sizeBytes;
    private final ResultMapper<T> resultMapper;
    private final CompletableFuture<T> future;
    private final boolean forRecipe;

    private RequestResult result = RequestResult.EMPTY;
    private @Nullable Code failureCode;
    private String failureDetail = "";
    private long connectionId;

    PendingRequest(
            SessionRequest sessionRequest,
            String path,
            int sizeBytes,
            ResultMapper<T> resultMapper,
            CompletableFuture<T> future,
            boolean forRecipe) {
        this.sessionRequest = sessionRequest;
        this.path = path;
        this.sizeBytes = sizeBytes;
        this.resultMapper = resultMapper;
        this.future = future;
        this.forRecipe = forRecipe;
    }

    SessionRequest getSessionRequest() {
        return sessionRequest;
    }

    String getPath() {
        return path;
    }

    /** Returns the approximate size that the request would have on the wire. */
    int getSizeBytes() {
        return sizeBytes;
    }

    RequestResult getResult() {
        return result;
    }

    /** Returns the id of the {@link InProcessConnection} that supplied the result. */
    long getConnectionId() {
        return connectionId;
    }

    void setResult(RequestResult result, long connectionId) {
        this.result = result;
        this.connectionId = connectionId;
    }

    /** Makes the request fail with {@code code}, regardless of any result that is set before or after. */
    void setFailure(Code code) {
        failureCode = code;
    }

    /** Sets the values or the setting that the message of a failure names. */
    void setFailureDetail(String detail) {
        failureDetail = detail;
    }

    String getFailureDetail() {
        return failureDetail;
    }

    @Override
    public boolean isForRecipe() {
        return forRecipe;
    }

    boolean hasFailed() {
        return failureCode != null;
    }

    /** Completes the future. Must be called on the callback thread. */
    @Override
    public void run() {
        try {
            if (failureCode != null) {
                throw new SessionException(failureCode, path, -1, failureDetail);
            }
            future.complete(resultMapper.mapResult(result, this));
        } catch (RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }
}
