package io.coord.server.internal.security;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps a Kerberos principal to its name in ACLs. The first matching {@code auth_to_local} rule yields a short name, to
 * which the host and realm are appended unless the settings remove them. If no rule matches, the full principal is
 * used, so that a user of another realm is never mistaken for a local user.
 */
final class KerberosNameMapper {
    private static final Pattern PRINCIPAL_PATTERN = Pattern.compile("([^/@]+)(?:/([^/@]+))?@([^/@]+)");
    private static final Pattern RULE_PATTERN =
            Pattern.compile("\\s*(?:DEFAULT|RULE:\\[(?<count>[12]):(?<format>[^]]*)]"
                    + "(?:\\((?<match>[^)]*)\\))?(?:s/(?<from>[^/]*)/(?<to>[^/]*)/(?<all>g)?)?)\\s*");
    private static final Pattern PLACEHOLDER_PATTERN = Pattern.compile("\\$(\\d)");

    /** An {@code auth_to_local} rule. {@code parts} holds the realm and then the components: $0, $1 and $2. */
    private interface MappingRule {
        Optional<String> toShortName(List<String> parts);
    }

    private final List<MappingRule> rules = new ArrayList<>();
    private final boolean removeHost;
    private final boolean removeRealm;

    KerberosNameMapper(ServerConfig config, String defaultRealm) {
        removeHost = config.get(Settings.REMOVE_HOST_FROM_PRINCIPAL);
        removeRealm = config.get(Settings.REMOVE_REALM_FROM_PRINCIPAL);
        String rulesText = config.get(Settings.AUTH_TO_LOCAL);
        Matcher matcher = RULE_PATTERN.matcher(rulesText);
        for (int offset = 0; offset < rulesText.length(); offset = matcher.end()) {
            try {
                if (!matcher.region(offset, rulesText.length()).lookingAt()) {
                    throw new IllegalArgumentException("expected DEFAULT or RULE:[n:format](match)s/from/to/");
                }
                rules.add(matcher.group("count") == null ? newDefaultRule(defaultRealm) : parseRule(matcher));
            } catch (IllegalArgumentException e) {
                throw new CoordException(
                        Settings.AUTH_TO_LOCAL + ": rule " + (rules.size() + 1) + " is invalid: "
                                + String.valueOf(e.getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse(""),
                        e);
            }
        }
    }

    String mapPrincipal(String principal) {
        Matcher matcher = PRINCIPAL_PATTERN.matcher(principal);
        if (!matcher.matches()) {
            return principal;
        }
        String host = matcher.group(2);
        String realm = matcher.group(3);
        List<String> parts = host == null ? List.of(realm, matcher.group(1)) : List.of(realm, matcher.group(1), host);
        return rules.stream()
                .flatMap(rule -> rule.toShortName(parts).stream())
                .findFirst()
                .filter(name -> name.matches("[^/@]+"))
                .map(name -> name + (host == null || removeHost ? "" : "/" + host) + (removeRealm ? "" : "@" + realm))
                .orElse(principal);
    }

    private static MappingRule newDefaultRule(String realm) {
        return parts -> parts.get(0).equals(realm) ? Optional.of(parts.get(1)) : Optional.empty();
    }

    private static MappingRule parseRule(Matcher ruleMatcher) {
        int componentCount = Integer.parseInt(ruleMatcher.group("count"));
        String format = ruleMatcher.group("format");
        if (PLACEHOLDER_PATTERN
                .matcher(format)
                .results()
                .anyMatch(placeholder -> Integer.parseInt(placeholder.group(1)) > componentCount)) {
            throw new IllegalArgumentException(
                    "the format refers to a component above the component count " + componentCount);
        }
        Pattern matchPattern = Pattern.compile(ruleMatcher.group("match") == null ? ".*" : ruleMatcher.group("match"));
        Optional<Pattern> searchPattern =
                Optional.ofNullable(ruleMatcher.group("from")).map(Pattern::compile);
        String replacement = ruleMatcher.group("to");
        boolean replaceAll = ruleMatcher.group("all") != null;
        return parts -> Optional.of(parts)
                .filter(principalParts -> principalParts.size() == componentCount + 1)
                .map(principalParts -> expandFormat(format, principalParts))
                .filter(matchPattern.asMatchPredicate())
                .map(text -> searchPattern
                        .map(pattern -> pattern.matcher(text))
                        .map(searchMatcher -> replaceAll
                                ? searchMatcher.replaceAll(replacement)
                                : searchMatcher.replaceFirst(replacement))
                        .orElse(text));
    }

    private static String expandFormat(String format, List<String> parts) {
        return PLACEHOLDER_PATTERN
                .matcher(format)
                .replaceAll(placeholder -> Matcher.quoteReplacement(parts.get(Integer.parseInt(placeholder.group(1)))));
    }
}
