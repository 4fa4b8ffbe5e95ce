package io.coord.server.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemberAddressTest {
    @ParameterizedTest
    @CsvSource({
        "a:2888:3888, a:2888:3888:participant",
        "a:2888, a:2888:2889:participant",
        "a:65535:participant, a:65535:65534:participant",
        "zoo_1.internal:2888:3888:OBSERVER, zoo_1.internal:2888:3888:observer",
        "a:2888:3888;2181, a:2888:3888:participant;0.0.0.0:2181",
        "a : 2888 : 3888 ; b : 2181, a:2888:3888:participant;b:2181",
        "a:2888:3888;, a:2888:3888:participant",
        "[::1]:2888:3888;[fe80::1%eth0]:2181, [::1]:2888:3888:participant;[fe80::1%eth0]:2181"
    })
    void roundTripsZooKeeperSyntax(String input, String expected) {
        assertThat(MemberAddress.parse(4, input).toConfigLine()).isEqualTo("server.4=" + expected);
        assertThat(MemberAddress.parse(4, expected).toConfigLine()).isEqualTo("server.4=" + expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a",
                "observer",
                ":2888",
                "a:0",
                "a:65536",
                "a:1:1",
                "a:1:2:3",
                "a:1:2:voter",
                "a b:1:2",
                "::1:2888:3888",
                "[::1:2888",
                "[1::2::3]:1",
                "a:1:2;b",
                "a:1:2;::1:2181",
                "a:1:2;3;4",
                "a:1:2|b:1:2"
            })
    void rejectsMalformedAddress(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MemberAddress.parse(1, text))
                .withMessageStartingWith("must");
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0, true", "::, true", "0:0:0:0:0:0:0:0, true", "::1, false", "10.0.0.0, false", "a, false"})
    void recognizesWildcardAddresses(String host, boolean wildcard) {
        assertThat(HostPortParser.isWildcard(host)).isEqualTo(wildcard);
    }
}
