package io.coord.server.internal.security;

import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;

/** DIGEST-MD5 for a fixed list of users, with the protocol and server names that ZooKeeper clients expect. */
final class DigestMd5Mechanism implements SaslMechanism {
    private final Map<String, String> passwords;

    DigestMd5Mechanism(Map<String, String> passwords) {
        this.passwords = Map.copyOf(passwords);
    }

    @Override
    public SaslServer newServer() throws SaslException {
        return Sasl.createSaslServer("DIGEST-MD5", "zookeeper", "zk-sasl-md5", null, this::handleCallbacks);
    }

    private void handleCallbacks(Callback[] callbacks) {
        String user = "";
        for (Callback callback : callbacks) {
            switch (callback) {
                case RealmCallback realmCallback -> realmCallback.setText(realmCallback.getDefaultText());
                case NameCallback nameCallback -> {
                    user = nameCallback.getDefaultName();
                    nameCallback.setName(user);
                }
                case PasswordCallback passwordCallback -> {
                    String userPassword = passwords.get(user);
                    passwordCallback.setPassword(userPassword == null ? null : userPassword.toCharArray());
                }
                case AuthorizeCallback authorizeCallback -> {
                    authorizeCallback.setAuthorized(true);
                    authorizeCallback.setAuthorizedID(authorizeCallback.getAuthenticationID());
                }
                default -> {}
            }
        }
    }
}
