package io.coord.server.internal.member.audit;

import io.coord.server.internal.text.TextEscaper;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One line of the audit log, in ZooKeeper's format: tab-separated {@code name=value} fields. */
final class AuditEvent {
    private static final Logger LOG = LoggerFactory.getLogger("io.coord.audit");

    enum Outcome {
        SUCCESS,
        FAILURE,
        /** The request was accepted, but this member does not know its outcome. */
        INVOKED
    }

    private final StringBuilder text = new StringBuilder();

    AuditEvent withSession(long sessionId) {
        return withField("session", "0x" + Long.toHexString(sessionId));
    }

    /**
     * Appends a field. Tabs and line breaks in {@code value} are escaped, so that a client cannot inject a field or
     * line.
     */
    AuditEvent withField(String name, Object value) {
        text.append(name)
                .append('=')
                .append(TextEscaper.escapeNonPrintable(value.toString()))
                .append('\t');
        return this;
    }

    void logWithOutcome(Outcome outcome) {
        LOG.info("{}result={}", text, outcome.name().toLowerCase(Locale.ROOT));
    }
}
