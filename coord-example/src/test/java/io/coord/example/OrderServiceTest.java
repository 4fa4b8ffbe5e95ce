package io.coord.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

@Timeout(180)
class OrderServiceTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final List<ConfigurableApplicationContext> instances = new ArrayList<>();
    private final ReservedPorts ports = new ReservedPorts();
    private final HttpClient http = HttpClient.newHttpClient();

    @AfterEach
    void stopInstances() throws IOException {
        instances.forEach(ConfigurableApplicationContext::close);
        http.close();
        ports.close();
    }

    @Test
    void threeInstancesShareStateAndHandOverTheScheduler(@TempDir Path directory) throws Exception {
        List<String> addresses = new ArrayList<>();
        for (int id = 0; id < 3; id++) {
            addresses.add("127.0.0.1:" + ports.reservePort());
        }
        for (int id = 0; id < 3; id++) {
            instances.add(new SpringApplicationBuilder(OrderService.class)
                    .run(
                            "--coord.id=" + id,
                            "--coord.address=" + addresses.get(id),
                            "--coord.join=" + String.join(",", addresses),
                            "--coord.data-dir=" + directory.resolve("data-" + id),
                            "--coord.peer-secret=a secret that every instance has",
                            "--server.port=0",
                            "--spring.main.banner-mode=off",
                            "--logging.level.root=error"));
        }

        assertThat(send(2, "GET", "/instances", "")).isEqualTo("[\"instance-0\",\"instance-1\",\"instance-2\"]");
        assertThat(send(0, "POST", "/orders", "")).isEqualTo("order-1");
        send(1, "PUT", "/config/prefix", "sale-");
        assertThat(send(1, "POST", "/orders", "")).isEqualTo("sale-2");
        awaitResponse(2, "/report", "2 orders, counted by instance-0");
        assertThat(send(2, "GET", "/actuator/metrics/coord.commit_count", "")).contains("COUNT");

        instances.getFirst().close();

        awaitResponse(2, "/report", "2 orders, counted by instance-1");
        awaitResponse(2, "/instances", "[\"instance-1\",\"instance-2\"]");
        awaitResponse(2, "/actuator/health/readiness", "UP");

        instances.get(1).close();

        awaitResponse(2, "/actuator/health/readiness", "OUT_OF_SERVICE");
        awaitResponse(2, "/actuator/health/liveness", "UP");
    }

    private void awaitResponse(int id, String path, String expectedText) {
        await().atMost(TIMEOUT)
                .untilAsserted(() -> assertThat(send(id, "GET", path, "")).contains(expectedText));
    }

    private String send(int id, String method, String path, String body) throws IOException, InterruptedException {
        URI uri = URI.create(
                "http://127.0.0.1:" + instances.get(id).getEnvironment().getProperty("local.server.port") + path);
        HttpRequest request = HttpRequest.newBuilder(uri)
                .header("Content-Type", "text/plain")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }
}
