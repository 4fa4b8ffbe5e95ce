package io.coord.server.internal.admin;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.Watcher;
import java.util.List;

/** The caller of an admin command, with the identities that determine which nodes it may see. It never sets a watch. */
public record AdminPrincipal(Session session) implements Watcher {
    public static AdminPrincipal of(List<Identity> identities) {
        return new AdminPrincipal(Session.createLocal(0, 0, identities));
    }

    /** Returns the principal for the admin token and for four-letter commands that the operator has whitelisted. */
    public static AdminPrincipal ofSuperUser() {
        return of(List.of(Identity.SUPER));
    }

    @Override
    public void onEvent(EventType type, NodePath path, long zxid) {
        throw new IllegalStateException("Unexpected " + type + " event: an AdminPrincipal never sets a watch");
    }

    /** Returns whether this principal has READ permission on both {@code path} and its parent, where these exist. */
    boolean canReadPath(CoordStateMachine state, NodePath path) {
        return !state.isAccessDenied(session, path, AclEntry.READ)
                && !state.isAccessDenied(session, path.getParent(), AclEntry.READ);
    }
}
