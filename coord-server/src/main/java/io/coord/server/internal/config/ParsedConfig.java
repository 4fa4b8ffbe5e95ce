package io.coord.server.internal.config;

import io.coord.server.internal.config.ServerConfigBuilder.SourcedEntry;
import io.coord.server.internal.config.UnsupportedKeys.KeyRule;
import io.coord.server.internal.text.TextEscaper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Classifies entries into typed values, members and ignored keys. Each entry is validated on its own. */
final class ParsedConfig {
    private final Map<Setting<?>, Object> values = new HashMap<>();
    private final Map<String, String> defaultHosts = new HashMap<>();
    private final List<String> ignoredKeys = new ArrayList<>();
    private MemberList members = MemberList.EMPTY;
    private Optional<Boolean> peerTypeIsObserver = Optional.empty();

    void addEntry(SourcedEntry sourcedEntry) {
        ConfigEntry entry = sourcedEntry.entry();
        defaultHosts.put(entry.key(), sourcedEntry.defaultHost());
        if (!addIfKnown(entry)) {
            ignoredKeys.add(TextEscaper.escapeNonPrintable(entry.key())
                    + suggestKey(entry).orElse(" (unknown)"));
        }
    }

    void addEntryStrictly(ConfigEntry entry) {
        if (!addIfKnown(entry)) {
            throw entry.createException("is not a setting" + suggestKey(entry).orElse(""));
        }
    }

    void addDynamicFile(Path file) {
        if (!members.isEmpty()) {
            throw new ConfigEntry(Settings.DYNAMIC_CONFIG_FILE.getKey(), "", "")
                    .createException("is set, so server.N lines are allowed only in " + file);
        }
        for (ConfigEntry entry : ConfigFileParser.readEntries(file)) {
            if (!entry.key().matches("(server|group|weight)\\..*")) {
                throw entry.createException(
                        "is not allowed in a dynamic configuration file, which may contain only server.N lines");
            }
            addEntry(new SourcedEntry(entry, HostPortParser.ALL_INTERFACES));
        }
    }

    Map<Setting<?>, Object> getValues() {
        return values;
    }

    MemberList getMembers() {
        return members;
    }

    /** Returns whether {@code peerType} is {@code observer}, or empty if it is not set. */
    Optional<Boolean> getPeerTypeIsObserver() {
        return peerTypeIsObserver;
    }

    /** Returns the host that the source of {@code key} implies for a port without a host. */
    String getDefaultHost(String key) {
        return defaultHosts.getOrDefault(key, HostPortParser.LOOPBACK);
    }

    Optional<String> getIgnoredKeysWarning() {
        return ignoredKeys.isEmpty()
                ? Optional.empty()
                : Optional.of("these keys have no effect: " + String.join(", ", ignoredKeys));
    }

    private boolean addIfKnown(ConfigEntry entry) {
        Optional<Setting<?>> setting = Settings.findByKey(entry.key());
        if (setting.isPresent()) {
            values.merge(setting.get(), entry.parse(setting.get()::parse), setting.get()::mergeValues);
            return true;
        }
        if (entry.key().startsWith(MemberAddress.KEY_PREFIX)) {
            addMember(entry);
            return true;
        }
        Optional<KeyRule> rule = UnsupportedKeys.findRule(entry.key());
        rule.ifPresent(keyRule -> applyKeyRule(keyRule, entry));
        return rule.isPresent();
    }

    private void addMember(ConfigEntry entry) {
        String idText = entry.key().substring(MemberAddress.KEY_PREFIX.length());
        int id = new ConfigEntry("the id in " + entry.key(), idText, entry.origin()).parse(MemberAddress::parseId);
        MemberAddress member = entry.parse(text -> MemberAddress.parse(id, text));
        if (members.contains(id)) {
            throw entry.createException("is a duplicate entry for member " + id);
        }
        members = members.withMembers(List.of(member));
    }

    private void applyKeyRule(KeyRule rule, ConfigEntry entry) {
        boolean disabled = entry.text().isEmpty() || entry.text().equalsIgnoreCase("false");
        switch (rule.action()) {
            case IGNORE -> validateRedundantKey(entry);
            case WARN -> {
                if (!disabled) {
                    ignoredKeys.add(TextEscaper.escapeNonPrintable(entry.key()) + " (" + rule.reason() + ")");
                }
            }
            case REJECT -> {
                if (!disabled) {
                    throw entry.createException(rule.reason() + "; remove the key to run without it");
                }
            }
        }
    }

    private void validateRedundantKey(ConfigEntry entry) {
        if (entry.key().equals("peerType")) {
            if (!entry.text().matches("(?i)participant|observer")) {
                throw entry.createException("must be participant or observer");
            }
            peerTypeIsObserver = Optional.of(entry.text().equalsIgnoreCase("observer"));
        }
        if (entry.key().equals("ssl.authProvider") && !entry.text().equals("x509")) {
            throw entry.createException("must be x509 or unset");
        }
        if (entry.key().equals("electionAlg") && !entry.text().equals("3")) {
            throw entry.createException("must be 3 or unset");
        }
    }

    private static Optional<String> suggestKey(ConfigEntry entry) {
        return UnsupportedKeys.findClosestKey(entry.key()).map(key -> " (did you mean " + key + "?)");
    }
}
