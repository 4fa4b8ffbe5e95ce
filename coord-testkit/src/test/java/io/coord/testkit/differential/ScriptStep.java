package io.coord.testkit.differential;

import java.util.List;

/**
 * One action of one user. A user without a connection first resumes its session or opens one, so a script stays valid
 * when any of its steps are removed.
 */
sealed interface ScriptStep {
    ScriptUser user();

    /** Returns the number of operations that this step counts as. */
    default int getOperationCount() {
        return 1;
    }

    /** Sends the calls in one write, then reads all the replies. */
    record Send(ScriptUser user, List<ScriptCall> calls) implements ScriptStep {
        Send(ScriptUser user, ScriptCall... calls) {
            this(user, List.of(calls));
        }

        @Override
        public int getOperationCount() {
            return calls.size();
        }

        @Override
        public String toString() {
            return user + " sends " + calls;
        }
    }

    /** Closes the connection and keeps the session. */
    record Disconnect(ScriptUser user) implements ScriptStep {}

    /**
     * Sets watches as of the last zxid that the user saw on its previous connection: with setWatches2 if there are
     * persistent ones, as the stock client does.
     */
    record RestoreWatches(
            ScriptUser user,
            List<String> dataPaths,
            List<String> existsPaths,
            List<String> childPaths,
            List<String> persistentPaths,
            List<String> recursivePaths)
            implements ScriptStep {}
}
