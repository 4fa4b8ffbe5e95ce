package io.coord.server.internal.security;

import io.coord.core.internal.acl.Identity;
import io.coord.server.CoordException;
import io.coord.server.internal.config.AuthProvider;
import io.coord.server.internal.config.SecretFile;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.text.TextEscaper;
import java.security.NoSuchAlgorithmException;
import java.security.URIParameter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The SASL mechanism and super users of one server, from its JAAS section. The JVM-wide JAAS configuration is not used.
 */
public final class SaslService {
    private static final Logger LOG = LoggerFactory.getLogger(SaslService.class);
    private static final String USER_OPTION_PREFIX = "user_";
    private static final String SUPER_USER_NAME = "super";
    private static final Pattern LINE_NUMBER_PATTERN = Pattern.compile("Line (\\d+)");

    private final SaslMechanism mechanism;
    private final Set<String> superUsers;

    private SaslService(SaslMechanism mechanism, Set<String> superUsers) {
        this.mechanism = mechanism;
        this.superUsers = Set.copyOf(superUsers);
    }

    /**
     * Reads the JAAS section and logs in, which blocks. Returns empty if this server runs without SASL.
     *
     * @throws CoordException if the JAAS file is invalid, the login fails, or SASL is required but unavailable
     */
    public static Optional<SaslService> start(ServerConfig config) {
        String section = config.get(Settings.JAAS_SECTION);
        Optional<Configuration> jaasConfig = config.getSecurity()
                .getPlugins()
                .jaasConfiguration()
                .or(() -> SecretFile.of(config, Settings.JAAS_FILE).map(SaslService::parseJaasFile));
        List<AppConfigurationEntry> entries = jaasConfig
                .map(configuration -> configuration.getAppConfigurationEntry(section))
                .map(sectionEntries -> List.of(sectionEntries))
                .orElse(List.of());
        if (entries.isEmpty()) {
            String reason = jaasConfig.isEmpty()
                    ? Settings.JAAS_FILE + " is not set"
                    : "the JAAS configuration has no section " + TextEscaper.escapeNonPrintable(section);
            return startWithoutSasl(config, reason, config.getSecurity().hasAuthProvider(AuthProvider.SASL));
        }
        Set<String> superUsers = new HashSet<>(config.get(Settings.SASL_SUPER_USERS));
        if (entries.stream().anyMatch(entry -> entry.getLoginModuleName().endsWith(".Krb5LoginModule"))) {
            return Optional.of(
                    new SaslService(new GssapiMechanism(config, jaasConfig.orElseThrow(), section), superUsers));
        }
        if (config.get(Settings.FIPS_MODE)) {
            return startWithoutSasl(config, "DIGEST-MD5 needs fips-mode=false on the server and the clients", true);
        }
        Map<String, String> passwords = readPasswords(entries);
        config.get(Settings.SASL_SUPER_PASSWORD).ifPresent(password -> {
            passwords.put(SUPER_USER_NAME, password);
            superUsers.add(SUPER_USER_NAME);
        });
        return passwords.isEmpty()
                ? startWithoutSasl(
                        config, "the JAAS section has neither a Krb5LoginModule nor a user_NAME option", true)
                : Optional.of(new SaslService(new DigestMd5Mechanism(passwords), superUsers));
    }

    SaslMechanism getMechanism() {
        return mechanism;
    }

    Set<String> getSuperUsers() {
        return superUsers;
    }

    private static Optional<SaslService> startWithoutSasl(ServerConfig config, String reason, boolean saslConfigured) {
        if (config.getSecurity().getRequiredSchemes().contains(Identity.SASL)) {
            throw new CoordException("clients are required to use SASL, but " + reason);
        }
        if (saslConfigured) {
            LOG.warn("Starting without SASL: {}", reason);
        }
        return Optional.empty();
    }

    /**
     * Returns the passwords of the {@code user_NAME} options. The login module's class is never loaded and need not
     * exist.
     */
    private static Map<String, String> readPasswords(List<AppConfigurationEntry> entries) {
        Map<String, String> passwords = new HashMap<>();
        for (AppConfigurationEntry entry : entries) {
            entry.getOptions().forEach((option, value) -> {
                if (option.startsWith(USER_OPTION_PREFIX)) {
                    passwords.put(option.substring(USER_OPTION_PREFIX.length()), String.valueOf(value));
                }
            });
        }
        return passwords;
    }

    private static Configuration parseJaasFile(SecretFile file) {
        file.readBytes(); // Throws a descriptive exception if the file is missing or unreadable.
        try {
            return Configuration.getInstance(
                    "JavaLoginConfig", new URIParameter(file.path().toUri()));
        } catch (NoSuchAlgorithmException e) {
            // Report only the line number: the parser's message quotes the unexpected token, which may be a password.
            Matcher lineMatcher = LINE_NUMBER_PATTERN.matcher(String.valueOf(e.getCause()));
            throw file.createException(
                    "is not a valid JAAS file" + (lineMatcher.find() ? "; see line " + lineMatcher.group(1) : ""));
        }
    }
}
