package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithData;
import static io.coord.core.internal.TestRequests.data;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.command.ErrorCode.OK;
import static io.coord.core.internal.command.ErrorCode.QUOTA_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.WriteRequest;
import org.junit.jupiter.api.Test;

class QuotaManagerTest {
    private static final String LIMITS_PATH = "/zookeeper/quota/p/zookeeper_limits";
    private static final String STATS_PATH = "/zookeeper/quota/p/zookeeper_stats";

    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect();

    private void setQuota(String path, String limits) {
        String quotaPath = "/zookeeper/quota" + path;
        client.writeAll(
                create(quotaPath),
                createWithData(quotaPath + "/zookeeper_limits", limits),
                create(quotaPath + "/zookeeper_stats"));
    }

    @Test
    void updatesUsageWithoutVersionChangeOrWatchEvent() {
        client.writeAll(createWithData("/p", "12"), createWithData("/p/a", "345"));
        setQuota("/p", "count=1,bytes=1");
        assertThat(client.getDataAsString(STATS_PATH)).isEqualTo("count=2,bytes=5");
        client.read(watchData(STATS_PATH));
        client.writeAll(
                createWithData("/p/b", "6"), setData("/p", ""), delete("/p/a"), createWithData("/pq", "outside"));
        client.writeMulti(createWithData("/p/undone", "789"), delete("/missing"));
        assertThat(client.getDataAsString(STATS_PATH)).isEqualTo("count=2,bytes=1");
        assertThat(client.getStat(STATS_PATH).version()).isZero();
        assertThat(client.drainEvents()).isEmpty();
    }

    @Test
    void rejectsWritesOnlyForEnforcedHardLimits() {
        client.writeAll(create("/p"));
        setQuota("/p", "count=-1,bytes=-1=;byteHardLimit=3;countHardLimit=2");
        client.writeAll(create("/p/a"), create("/p/b"), delete("/p/b"));
        member.apply(ENABLE_ALL_FEATURES);
        assertThat(client.executeForCode(create("/p/b"))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(client.executeForCode(setData("/p/a", "123"))).isEqualTo(OK);
        assertThat(client.executeForCode(new WriteRequest.SetData(path("/p/a"), data("1234"), 9)))
                .isEqualTo(QUOTA_EXCEEDED);
        client.writeAll(setData(LIMITS_PATH, "count=1,bytes=1"), createWithData("/p/b", "soft"));
        client.writeAll(
                setData(LIMITS_PATH, "countHardLimit=many;byteHardLimit="), createWithData("/p/c", "unreadable"));
    }

    @Test
    void appliesOnlyNearestAncestorQuota() {
        member.apply(ENABLE_ALL_FEATURES);
        client.writeAll(create("/p"), create("/p/q"));
        setQuota("/p", "countHardLimit=2");
        setQuota("/p/q", "countHardLimit=9");
        client.writeAll(create("/p/q/a"));
        assertThat(client.getDataAsString(STATS_PATH)).isEqualTo("count=2,bytes=0");
        client.writeAll(delete("/zookeeper/quota/p/q/zookeeper_limits"));
        assertThat(client.executeForCode(create("/p/q/b"))).isEqualTo(QUOTA_EXCEEDED);
    }

    @Test
    void sessionCloseUpdatesUsageBeforeDeletingEphemeralQuota() {
        StateMachineClient owner = member.connect();
        client.writeAll(create("/p"), create("/zookeeper/quota/p"), create(STATS_PATH));
        owner.writeAll(create(LIMITS_PATH, NodeCreateMode.EPHEMERAL), create("/p/e", NodeCreateMode.EPHEMERAL));
        assertThat(client.getDataAsString(STATS_PATH)).isEqualTo("count=2,bytes=0");
        owner.writeAll(new WriteRequest.CloseSession());
        assertThat(client.getDataAsString(STATS_PATH)).isEqualTo("count=1,bytes=0");
    }
}
