package io.coord.server.internal.client;

import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.member.SessionRequestProcessor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The back end of a {@link ClientConnectionManager}: opens sessions and executes four-letter commands. */
public interface ClientService {
    /** Starts opening or resuming a session. Returns null if the client should try another member. */
    @Nullable
    SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink);

    /**
     * Opens a read-only session and notifies {@code responseSink} at once. Returns null if this member does not offer
     * one.
     */
    default @Nullable RequestProcessor connectReadOnly(ConnectParameters parameters, ResponseSink responseSink) {
        return null;
    }

    /**
     * Starts executing a four-letter command. Returns false if {@code command} is unknown.
     *
     * @param argument the eight bytes that follow {@code stmk}
     * @param callback receives the response later, on the event loop
     */
    default boolean executeFourLetterCommand(String command, long argument, Consumer<String> callback) {
        return false;
    }
}
