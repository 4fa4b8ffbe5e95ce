package io.coord.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.junit.jupiter.api.Test;

class RequestTemplateTest {
    @Test
    void patchesEveryPathOfMultiDecodableByZooKeeper() throws IOException {
        ByteBuffer out = ByteBuffer.allocate(1_000);
        RequestTemplate.multiSetData(KeySpace.of("/n##", 50), 7, 3)
                .toSequentialSource()
                .appendRequest(out, 0, 0);

        MultiOperationRecord multi = new MultiOperationRecord();
        multi.deserialize(BinaryInputArchive.getArchive(new ByteArrayInputStream(out.array(), 12, 988)), "");

        assertThat(out.getInt(0)).isEqualTo(out.position() - Integer.BYTES);
        assertThat(multi).map(Op::getPath).containsExactly("/n00", "/n01", "/n02");
    }
}
