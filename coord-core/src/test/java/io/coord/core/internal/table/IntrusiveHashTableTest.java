package io.coord.core.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.encoding.SeededHash;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IntrusiveHashTableTest {
    private static final class Entry extends HashTableEntry<Entry> {
        /** Creates an entry. Each group of four consecutive keys has the same hash, to force collisions. */
        Entry(int key) {
            super(Integer.toString(key).getBytes(UTF_8), SeededHash.finishHash(key / 4));
        }
    }

    @Test
    void resizingPreservesLookupsAndHashOrder() {
        Random random = new Random(1);
        IntrusiveHashTable<Entry> table = new IntrusiveHashTable<>(0);
        Map<Integer, Entry> model = new HashMap<>();
        for (int round = 0; round < 6; round++) {
            boolean growing = round % 2 == 0;
            for (int i = 0; i < 5_000; i++) {
                int key = random.nextInt(1_000);
                Entry entry = new Entry(key);
                Entry found = table.find(entry.getHash(), entry.getKey(), 0, entry.getKey().length);
                assertThat(found).isSameAs(model.get(key));
                if (growing && found == null) {
                    table.add(entry);
                    model.put(key, entry);
                } else if (!growing && found != null) {
                    table.remove(model.remove(key));
                }
            }
            assertThat(Stream.iterate(table.findCeiling(0), Objects::nonNull, table::getSuccessor)
                            .toList())
                    .containsExactlyInAnyOrderElementsOf(model.values())
                    .isSortedAccordingTo(Comparator.comparingInt(Entry::getHash))
                    .hasSize(table.size());
        }
    }
}
