package io.coord.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordServer;
import io.coord.server.client.CoordClient;
import io.coord.server.client.SharedCounter;
import io.coord.server.client.SubtreeCache;
import io.coord.server.recipe.Hold;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** A service with a registry of its instances, dynamic configuration, a shared counter and a job that one instance runs. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
class OrderService {
    private final CoordClient coord;
    private final SubtreeCache config;
    private final SharedCounter orderNumbers;
    private final String instanceName;

    OrderService(CoordClient coord, CoordServer server) throws InterruptedException {
        this.coord = coord;
        instanceName = "instance-" + server.status().id();
        config = coord.openCache("/config");
        orderNumbers = coord.counter("/order-number");
        coord.register("/instances/" + instanceName, new byte[0]);
        coord.election("/scheduler").runWhileLeader(instanceName, this::writeReports);
    }

    static void main(String[] arguments) {
        SpringApplication.run(OrderService.class, arguments);
    }

    @GetMapping("/instances")
    List<String> listInstances() throws InterruptedException {
        return coord.getChildren("/instances");
    }

    @PutMapping("/config/{key}")
    void setConfig(@PathVariable String key, @RequestBody byte[] value) throws InterruptedException {
        coord.put("/config/" + key, value);
    }

    @PostMapping(path = "/orders", produces = "text/plain")
    String createOrder() throws InterruptedException {
        return config.view()
                        .getData("/config/prefix")
                        .map(OrderService::decodeText)
                        .orElse("order-")
                + orderNumbers.incrementAndGet();
    }

    @GetMapping(path = "/report", produces = "text/plain")
    String getReport() throws InterruptedException {
        return coord.getData("/report").map(OrderService::decodeText).orElse("");
    }

    /** The fence rejects the write of an instance that was paused, and is no longer the leader. */
    private void writeReports(Hold term) throws InterruptedException {
        if (coord.getData("/report").isEmpty()) {
            coord.multi(List.of(term.fence(), new Op.Create("/report", new byte[0], CreateMode.PERSISTENT)));
        }
        while (term.isHeld()) {
            byte[] report = (orderNumbers.get() + " orders, counted by " + instanceName).getBytes(UTF_8);
            coord.multi(List.of(term.fence(), new Op.SetData("/report", report, CoordSession.ANY_VERSION)));
            Thread.sleep(Duration.ofSeconds(1));
        }
    }

    private static String decodeText(NodeData node) {
        return new String(node.data(), UTF_8);
    }
}
