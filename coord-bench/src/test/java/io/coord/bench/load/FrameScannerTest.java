package io.coord.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameScannerTest {
    @Test
    void findsSameFramePrefixesForEveryReadSize() throws IOException {
        ByteBuffer stream = ByteBuffer.allocate(1_000);
        List<String> expected = new ArrayList<>();
        for (int length : new int[] {16, 0, 300, 35, 36, 37, 1}) {
            byte[] frame = RequestTemplate.generateData(length);
            stream.putInt(length).put(frame);
            expected.add(describeFrame(ByteBuffer.wrap(frame), 0, length));
        }
        int end = stream.position();

        for (int readSize = 1; readSize <= end; readSize++) {
            List<String> actual = new ArrayList<>();
            FrameScanner scanner =
                    new FrameScanner((bytes, offset, length) -> actual.add(describeFrame(bytes, offset, length)));
            for (int offset = 0; offset < end; offset += readSize) {
                int length = Math.min(readSize, end - offset);
                scanner.scan(stream.slice(offset, length), length);
            }
            assertThat(actual).as("reads of %d bytes", readSize).isEqualTo(expected);
        }
    }

    private static String describeFrame(ByteBuffer bytes, int offset, int length) {
        return length + ":"
                + bytes.slice(offset, Math.min(length, FrameScanner.PREFIX_BYTES))
                        .hashCode();
    }
}
