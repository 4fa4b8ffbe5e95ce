package io.coord.server.internal.config;

import java.util.List;

/** ZooKeeper's authentication providers, whose class names select coord's equivalents. */
public enum AuthProvider {
    SASL("SASL"),
    X509("X509"),
    ENSEMBLE("Ensemble"),
    DIGEST("Digest"),
    IP("IP");

    private final String className;

    AuthProvider(String prefix) {
        className = "org.apache.zookeeper.server.auth." + prefix + "AuthenticationProvider";
    }

    /** Returns the class name that selects this provider in zoo.cfg. The class is never loaded. */
    public String getClassName() {
        return className;
    }

    static List<AuthProvider> parse(String text) {
        if (text.isEmpty()) {
            return List.of();
        }
        for (AuthProvider provider : values()) {
            if (provider.className.equals(text)) {
                return List.of(provider);
            }
        }
        throw new IllegalArgumentException("must be one of ZooKeeper's built-in providers, such as " + SASL.className
                + "; for a custom scheme, pass an AuthenticationScheme to the builder");
    }
}
