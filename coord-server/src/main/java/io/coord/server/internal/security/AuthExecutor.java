package io.coord.server.internal.security;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** Runs credential checks that may block on {@code workers}, and delivers their results on {@code eventLoop}. */
public record AuthExecutor(Executor workers, Executor eventLoop) {
    static final AuthExecutor INLINE = new AuthExecutor(Runnable::run, Runnable::run);

    /** Bounds the memory of a queued check. The largest Kerberos tickets fit. */
    private static final int MAX_CREDENTIAL_BYTES = 64 << 10;

    void submitCheck(byte[] credentials, Callable<AuthResult> check, Consumer<AuthResult> callback) {
        if (credentials.length > MAX_CREDENTIAL_BYTES) {
            callback.accept(new AuthResult.Rejected("the credentials exceed the limit of 64 KiB"));
            return;
        }
        try {
            workers.execute(() -> {
                AuthResult result = runCheck(check);
                eventLoop.execute(() -> callback.accept(result));
            });
        } catch (RejectedExecutionException e) {
            callback.accept(new AuthResult.Dropped("too many authentication requests are queued"));
        }
    }

    private static AuthResult runCheck(Callable<AuthResult> check) {
        try {
            return check.call();
        } catch (Exception | Error e) {
            // Omit the exception's message, which may contain the credentials.
            StackTraceElement[] stackTrace = e.getStackTrace();
            return new AuthResult.Dropped("checking its credentials threw "
                    + e.getClass().getName() + (stackTrace.length == 0 ? "" : " at " + stackTrace[0]));
        }
    }
}
