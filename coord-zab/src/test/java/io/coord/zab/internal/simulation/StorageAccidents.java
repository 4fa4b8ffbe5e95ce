package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.storage.StorageConfig;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** The accidents that befall a stopped member's files. Each strikes at any moment, whatever the other members hold. */
public final class StorageAccidents {
    /** A member's machine. */
    public interface Machine {
        SimulatedDisk getDisk();

        StorageConfig getStorageConfig();

        boolean isUp();

        void start();

        void kill();
    }

    private final Scheduler scheduler;
    private final FaultSchedule schedule;
    private final List<? extends Machine> machines;
    private final IntPredicate accidentPermit;
    private final Map<Machine, SimulatedDisk> olderCopies = new HashMap<>();

    /**
     * Adds the accidents to {@code schedule}.
     *
     * @param machines in the order of their ids, which start at 1
     * @param accidentPermit returns true at most once until the ensemble has recovered, and only for a member with data
     */
    public StorageAccidents(
            Scheduler scheduler,
            FaultSchedule schedule,
            List<? extends Machine> machines,
            IntPredicate accidentPermit) {
        this.scheduler = scheduler;
        this.schedule = schedule;
        this.machines = machines;
        this.accidentPermit = accidentPermit;
        addAccident(FaultKind.WIPE, machine -> machine.getDisk().wipe());
        addAccident(FaultKind.CORRUPT_FILE, this::flipRandomByte);
        addAccident(FaultKind.SHORTENED_LOG, this::shortenLog);
        addAccident(FaultKind.STALE_COPY, this::restoreOlderCopy);
        addAccident(FaultKind.MISSING_VOLUME, this::startWithoutOneVolume);
        addAccident(FaultKind.ALL_DIRECTORIES_MOVED, this::moveAllDirectories);
    }

    /** Takes the copies that a later accident puts back. The oldest copy of a machine is kept half of the time. */
    public void copyDirectories() {
        for (Machine machine : machines) {
            if (!olderCopies.containsKey(machine) || scheduler.randomBoolean(0.5)) {
                olderCopies.put(machine, machine.getDisk().copy());
            }
        }
    }

    private void addAccident(FaultKind kind, Consumer<Machine> accident) {
        schedule.addConditionalFault(kind, targetId -> {
            Machine machine = machines.get(targetId - 1);
            if (machine.isUp() && accidentPermit.test(targetId)) {
                schedule.countFault(kind);
                machine.kill();
                // The page cache is written back meanwhile. A power loss before that would be a second accident.
                machine.getDisk().restore(machine.getDisk().copy());
                accident.accept(machine);
            }
            return machine::start;
        });
    }

    private void flipRandomByte(Machine machine) {
        SimulatedDisk disk = machine.getDisk();
        Path file = scheduler.randomElement(disk.listFiles().stream()
                .filter(path -> disk.getFileSize(path) > 0)
                .toList());
        long offset = scheduler.randomBetween(0, disk.getFileSize(file) - 1);
        scheduler.trace(() -> "corruption in " + file + " at offset " + offset);
        disk.flipByte(file, offset);
    }

    private void shortenLog(Machine machine) {
        SimulatedDisk disk = machine.getDisk();
        Path lastSegment = disk.listFiles().stream()
                .filter(path ->
                        path.getParent().equals(machine.getStorageConfig().logDirectory()))
                .filter(path -> path.getFileName().toString().startsWith("log-"))
                .toList()
                .getLast();
        disk.truncateFile(lastSegment, scheduler.randomBetween(0, disk.getFileSize(lastSegment)));
    }

    private void restoreOlderCopy(Machine machine) {
        machine.getDisk().restore(olderCopies.get(machine));
        machine.getDisk().replaceFilesWithCopies();
    }

    private void startWithoutOneVolume(Machine machine) {
        StorageConfig config = machine.getStorageConfig();
        Path mountPoint = scheduler.randomBoolean(0.5) ? config.dataDir() : config.dataLogDir();
        SimulatedDisk disk = machine.getDisk();
        SimulatedDisk volume = disk.copy();
        disk.wipe(mountPoint);
        long operationCount = disk.getOperationCount();

        machine.start();

        assertThat(machine.isUp())
                .as("%s is up without %s", machine, mountPoint)
                .isFalse();
        assertThat(disk.getOperationCount())
                .as("disk operations without %s", mountPoint)
                .isEqualTo(operationCount);
        disk.restore(volume, mountPoint);
    }

    private void moveAllDirectories(Machine lastMachine) {
        for (Machine machine : machines) {
            machine.kill();
            machine.getDisk().replaceFilesWithCopies();
        }
        machines.stream().filter(machine -> machine != lastMachine).forEach(Machine::start);
    }
}
