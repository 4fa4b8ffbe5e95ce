package io.coord.zab.internal.membership;

import io.coord.zab.internal.log.Zxid;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The most recent epochs of a log, each with a random id.
 *
 * <p>An epoch number has one leader only as long as voters remember their votes. A volume that is rolled back to a
 * snapshot forgets them, and its member cannot tell. The ids keep such a second use of a number from passing for the
 * first, and the boundaries tell which entries a log has dropped.
 *
 * @param epochs oldest first; it lacks the epochs that began at feature level 1
 */
public record EpochHistory(List<Epoch> epochs) {
    public static final EpochHistory EMPTY = new EpochHistory(List.of());

    private static final int MAX_EPOCHS = 32;

    /**
     * One leader's part of the log.
     *
     * @param id a random non-zero number
     * @param prevZxid the last entry before the epoch
     */
    public record Epoch(int number, long id, long prevZxid) {}

    public EpochHistory {
        epochs = List.copyOf(epochs);
    }

    public EpochHistory withEpoch(Epoch epoch) {
        List<Epoch> newEpochs =
                new ArrayList<>(epochs.subList(Math.max(0, epochs.size() + 1 - MAX_EPOCHS), epochs.size()));
        newEpochs.add(epoch);
        return new EpochHistory(newEpochs);
    }

    /** Returns the id of the epoch of {@code zxid}, or 0 if it is not in this history. */
    public long getEpochId(long zxid) {
        Epoch epoch = findEpoch(zxid);
        return epoch == null ? 0 : epoch.id();
    }

    /**
     * Compares this history with that of another log, in which the epoch of {@code zxid} has {@code epochId}, or 0 if
     * that is unknown.
     *
     * @return this history's epoch of the same number if it has another id; otherwise null
     */
    public @Nullable Epoch findConflictingEpoch(long zxid, long epochId) {
        Epoch epoch = findEpoch(zxid);
        return epoch != null && epochId != 0 && epoch.id() != epochId ? epoch : null;
    }

    /** Returns true if this history proves that its log lacks the entry {@code zxid} of the epoch {@code epochId}. */
    public boolean excludesEntry(long zxid, long epochId) {
        return findConflictingEpoch(zxid, epochId) != null
                || epochs.stream().anyMatch(epoch -> epoch.prevZxid() < zxid && Zxid.getEpoch(zxid) < epoch.number());
    }

    private @Nullable Epoch findEpoch(long zxid) {
        for (int i = epochs.size() - 1; i >= 0; i--) {
            if (epochs.get(i).number() == Zxid.getEpoch(zxid)) {
                return epochs.get(i);
            }
        }
        return null;
    }
}
