package io.coord.testkit;

import io.coord.server.CoordServer;
import io.coord.server.internal.transport.NetworkFaults;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Creates the members of an ensemble, and adds and removes members at runtime. */
final class MemberRegistry {
    private final List<EnsembleMember> members = new CopyOnWriteArrayList<>();
    private final Properties sharedSettings = new Properties();
    private final EnsembleResources resources;
    private final NetworkFaults networkFaults;
    private final HistoryRecorder history;
    private final Supplier<Properties> systemProperties;
    private int lastId;

    MemberRegistry(
            EnsembleResources resources,
            NetworkFaults networkFaults,
            HistoryRecorder history,
            Supplier<Properties> systemProperties) {
        this.history = history;
        this.systemProperties = systemProperties;
        this.resources = resources;
        this.networkFaults = networkFaults;
    }

    /** Returns a live view of the members. */
    List<EnsembleMember> getMembers() {
        return members;
    }

    /** Creates the initial members without starting them. Observers get the highest ids. */
    void createInitialMembers(
            int voterCount,
            int observerCount,
            Map<String, String> settings,
            Map<Integer, Map<String, String>> settingsByMemberId)
            throws IOException {
        lastId = voterCount + observerCount;
        for (int id = 1; id <= lastId; id++) {
            sharedSettings.setProperty(getServerKey(id), allocateAddress(id > voterCount));
        }
        sharedSettings.putAll(settings);
        for (int id = 1; id <= lastId; id++) {
            members.add(createMember(id, settingsByMemberId.getOrDefault(id, Map.of())));
        }
        resources.preparePortsForBind();
    }

    /** Creates members that have their own member lists, without starting them. */
    void createExplicitMembers(
            Map<String, String> settings, NavigableMap<Integer, Map<String, String>> settingsByMemberId)
            throws IOException {
        sharedSettings.putAll(settings);
        for (Map.Entry<Integer, Map<String, String>> entry : settingsByMemberId.entrySet()) {
            lastId = entry.getKey();
            members.add(createMember(entry.getKey(), entry.getValue()));
        }
        resources.preparePortsForBind();
    }

    /** Starts a new member and adds it by a reconfig on {@code leader}. On failure, the new member is terminated. */
    EnsembleMember addMember(boolean isObserver, CoordServer leader, Duration timeout) throws IOException {
        int id = ++lastId;
        String address = allocateAddress(isObserver);
        EnsembleMember joiner = createMember(id, Map.of(getServerKey(id), address));
        resources.preparePortsForBind();
        try {
            joiner.restart();
            leader.reconfigure(Map.of(id, address), Set.of(), timeout);
        } catch (RuntimeException e) {
            joiner.terminate();
            throw e;
        }
        // Update the static config too, because it is the only source of membership for a member that is wiped later.
        sharedSettings.setProperty(getServerKey(id), address);
        members.forEach(member -> member.set(getServerKey(id), address));
        members.add(joiner);
        return joiner;
    }

    void removeMember(EnsembleMember removedMember, CoordServer leader, Duration timeout) {
        leader.reconfigure(Map.of(), Set.of(removedMember.id()), timeout);
        members.remove(removedMember);
        sharedSettings.remove(getServerKey(removedMember.id()));
        members.forEach(member -> member.removeSetting(getServerKey(removedMember.id())));
        removedMember.stop();
        removedMember.terminate();
    }

    private EnsembleMember createMember(int id, Map<String, String> overrides) throws IOException {
        Properties memberSettings = new Properties();
        memberSettings.putAll(sharedSettings);
        memberSettings.putAll(overrides);
        resources.applyMemberDefaults(id, memberSettings);
        return new EnsembleMember(memberSettings, systemProperties, networkFaults, history);
    }

    private String allocateAddress(boolean isObserver) throws IOException {
        return resources.allocatePeerAddress() + (isObserver ? ":observer" : "");
    }

    private static String getServerKey(int id) {
        return "server." + id;
    }
}
