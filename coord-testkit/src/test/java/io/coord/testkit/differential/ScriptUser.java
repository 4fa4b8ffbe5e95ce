package io.coord.testkit.differential;

import io.coord.testkit.wire.DigestIdentities;
import java.util.List;

/** A client in a script. It has one session at a time, and sends its digest credentials on each connection. */
enum ScriptUser {
    ANONYMOUS,
    ALICE("alice:a"),
    BOB("bob:b"),
    ALICE_AND_BOB("bob:b", "alice:a"),
    SUPER(DigestIdentities.SUPER_CREDENTIALS);

    final List<String> credentials;

    ScriptUser(String... credentials) {
        this.credentials = List.of(credentials);
    }
}
