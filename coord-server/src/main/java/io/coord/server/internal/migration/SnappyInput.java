package io.coord.server.internal.migration;

import io.coord.server.CoordException;
import java.io.IOException;
import java.io.InputStream;
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyErrorCode;
import org.xerial.snappy.SnappyInputStream;

/**
 * Isolates the optional snappy-java dependency, and reports invalid input as an {@link IOException} instead of an
 * Error.
 */
final class SnappyInput extends InputStream {
    private final InputStream in;

    SnappyInput(InputStream compressed) throws IOException {
        try {
            in = new SnappyInputStream(compressed);
        } catch (SnappyError e) {
            throw toIoException(e);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] singleByte = new byte[1];
        return read(singleByte, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(singleByte[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        try {
            return in.read(target, offset, length);
        } catch (SnappyError e) {
            throw toIoException(e);
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private static IOException toIoException(SnappyError error) {
        if (error.errorCode == SnappyErrorCode.FAILED_TO_LOAD_NATIVE_LIBRARY) {
            throw new CoordException("snappy-java cannot load its native library: " + error.getMessage(), error);
        }
        return new IOException(error.getMessage(), error);
    }
}
