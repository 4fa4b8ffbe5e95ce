package io.coord.core.internal.acl;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An IPv4 or IPv6 address with a prefix length. It has its own parser because the JDK's may perform a DNS lookup. */
final class CidrBlock {
    private static final int MAX_TEXT_LENGTH = 64;
    private static final int IPV4_BYTES = 4;
    private static final int IPV6_BYTES = 16;

    /** The address, below the bits 10 for IPv4 or 11 for IPv6. */
    private final BigInteger markedAddress;

    private final int addressBits;
    private final int prefixLength;

    private CidrBlock(byte[] address, int prefixLength) {
        addressBits = address.length * Byte.SIZE;
        markedAddress = BigInteger.valueOf(address.length == IPV4_BYTES ? 0b10 : 0b11)
                .shiftLeft(addressBits)
                .or(new BigInteger(1, address));
        this.prefixLength = prefixLength;
    }

    /** Parses {@code address} or {@code address/prefixLength}. Returns null if {@code text} is malformed. */
    static @Nullable CidrBlock parse(String text) {
        if (text.length() > MAX_TEXT_LENGTH) {
            return null;
        }
        String[] parts = text.split("/", 2);
        byte[] address = parts[0].contains(":") ? parseIpv6(parts[0]) : parseIpv4(parts[0]);
        if (address == null) {
            return null;
        }
        int addressBits = address.length * Byte.SIZE;
        int prefixLength = parts.length == 1 ? addressBits : parseUnsignedInt(parts[1], 10, addressBits);
        return prefixLength < 0 ? null : new CidrBlock(address, prefixLength);
    }

    /** Parses a client's remote address, ignoring an IPv6 zone suffix. Returns null if {@code text} is malformed. */
    static @Nullable CidrBlock parseRemoteAddress(String text) {
        return parse(text.split("%", 2)[0]);
    }

    int getPrefixLength() {
        return prefixLength;
    }

    /**
     * Returns a number that identifies the address family and the first {@code bitCount} bits, or null if the address is
     * shorter. A block contains an address if both have the same key at the block's prefix length.
     */
    @Nullable
    BigInteger getPrefixKey(int bitCount) {
        return bitCount > addressBits ? null : markedAddress.shiftRight(addressBits - bitCount);
    }

    private static byte @Nullable [] parseIpv4(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != IPV4_BYTES) {
            return null;
        }
        byte[] address = new byte[IPV4_BYTES];
        for (int i = 0; i < IPV4_BYTES; i++) {
            int value = parseUnsignedInt(parts[i], 10, 0xFF);
            if (value < 0) {
                return null;
            }
            address[i] = (byte) value;
        }
        return address;
    }

    private static byte @Nullable [] parseIpv6(String text) {
        String[] parts = text.split("::", 2);
        boolean compressed = parts.length == 2;
        byte[] head = parseGroups(parts[0]);
        byte[] tail = parseGroups(compressed ? parts[1] : "");
        if (head == null || tail == null) {
            return null;
        }
        int omittedBytes = IPV6_BYTES - head.length - tail.length;
        if (compressed ? omittedBytes <= 0 : omittedBytes != 0) {
            return null;
        }
        byte[] address = Arrays.copyOf(head, IPV6_BYTES);
        System.arraycopy(tail, 0, address, IPV6_BYTES - tail.length, tail.length);
        return address;
    }

    private static byte @Nullable [] parseGroups(String text) {
        String[] groups = text.isEmpty() ? new String[0] : text.split(":", -1);
        ByteBuffer bytes = ByteBuffer.allocate(groups.length * Short.BYTES);
        for (String group : groups) {
            int value = parseUnsignedInt(group, 16, 0xFFFF);
            if (value < 0) {
                return null;
            }
            bytes.putShort((short) value);
        }
        return bytes.array();
    }

    /** Parses ASCII digits. Returns -1 if {@code text} is empty, malformed or greater than {@code maxValue}. */
    private static int parseUnsignedInt(String text, int radix, int maxValue) {
        int value = 0;
        for (int i = 0; i < text.length(); i++) {
            int digit = text.charAt(i) < 0x80 ? Character.digit(text.charAt(i), radix) : -1;
            value = value * radix + digit;
            if (digit < 0 || value > maxValue) {
                return -1;
            }
        }
        return text.isEmpty() ? -1 : value;
    }
}
