package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.AclResolver;
import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.session.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The current replicated settings, and the permission check shared by writes, reads and watch events. */
final class AccessPolicy {
    private ReplicatedSettings settings;

    AccessPolicy(ReplicatedSettings settings) {
        this.settings = settings;
    }

    ReplicatedSettings getSettings() {
        return settings;
    }

    void setSettings(ReplicatedSettings settings) {
        this.settings = settings;
    }

    /** Returns true if {@code session} has at least one of the {@code permissions} bits, or ACL checks are disabled. */
    boolean hasPermission(Session session, CompiledAcl acl, int permissions) {
        return settings.skipAcl() || acl.hasPermission(session.getAuthContext(), permissions);
    }

    /** Returns the ACL to store for {@code requestedAcl}, or null if it is invalid. */
    @Nullable
    List<AclEntry> resolveAcl(Session session, @Nullable List<AclEntry> requestedAcl) {
        return AclResolver.resolveAcl(requestedAcl, session.getAuthContext(), settings.extraSchemes());
    }
}
