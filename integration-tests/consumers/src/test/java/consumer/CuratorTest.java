package consumer;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.coord.testkit.CoordEnsemble;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.Test;

class CuratorTest {
    @Test
    void acquiresLockWithApplicationCuratorVersion() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3);
                CuratorFramework curator = CuratorFrameworkFactory.newClient(ensemble.connectString(), new RetryOneTime(10))) {
            curator.start();

            assertTrue(new InterProcessMutex(curator, "/lock").acquire(30, TimeUnit.SECONDS));
        }
    }
}
