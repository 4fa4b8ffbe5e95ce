package io.coord.testkit.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Loads the console in headless Chromium and saves a screenshot of each page in {@code target/console}. */
@EnabledIfSystemProperty(named = "chromium", matches = ".+", disabledReason = "needs a browser: use -Pconsole")
class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static CoordEnsemble ensemble;
    private static StockClient client;
    private static URI consoleUri;

    @TempDir
    private Path profileDirectory;

    @BeforeAll
    static void startEnsemble() throws Exception {
        ensemble = AdminServerTest.newBuilderWithAdminServer().start();
        consoleUri = AdminServerTest.getAdminUri(ensemble.followers().get(0));
        client = StockClient.connect(ensemble.followers().get(0).connectString());
        client.create("/app", "<script>alert(2)</script>");
        client.create("/app/" + MARKUP, "", CreateMode.EPHEMERAL);
        client.create("/app/large", new byte[5000], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        client.exists("/app/" + MARKUP, true);
        client.create("/queue", "");
        for (int i = 0; i < 250; i++) {
            client.create("/queue/item-", "", CreateMode.PERSISTENT_SEQUENTIAL);
        }
    }

    @AfterAll
    static void stopEnsemble() throws Exception {
        client.close();
        ensemble.close();
    }

    @Test
    void overviewPageShowsMembersAndCharts() throws Exception {
        assertThat(renderPage("overview", "overview"))
                .contains("(this one)", "<td>leader</td>", "in sync", "Throughput", "Outstanding requests")
                .containsPattern("<polyline points=\"\\d+,[\\d.]+ \\d+,");
    }

    @Test
    void treePageShowsDataStatAndAclAndEscapesHtml() throws Exception {
        assertThat(renderPage("tree", "tree?path=/app"))
                .contains("&lt;script&gt;alert(2)", "&lt;img src=x", "numChildren", "world:anyone")
                .doesNotContain("<img", "<script>alert");
    }

    @Test
    void treePagePaginatesChildren() throws Exception {
        String firstPage = renderPage("page-1", "tree?path=/queue");
        Matcher nextPageLink = Pattern.compile("cursor=(\\d+)\">Next page").matcher(firstPage);
        assertThat(nextPageLink.find()).isTrue();
        String secondPage = renderPage("page-2", "tree?path=/queue&cursor=" + nextPageLink.group(1));

        assertThat(Pattern.compile(">item-\\d+<")
                        .matcher(firstPage + secondPage)
                        .results()
                        .map(match -> match.group()))
                .hasSize(250)
                .doesNotHaveDuplicates();
        assertThat(secondPage).doesNotContain("Next page");
    }

    @Test
    void sessionPageShowsEphemeralsAndWatches() throws Exception {
        String sessionId = "0x" + Long.toHexString(client.getSessionId());

        assertThat(renderPage("sessions", "sessions")).contains(sessionId, "30,000 ms");
        assertThat(renderPage("session", "sessions?id=" + sessionId))
                .containsSubsequence("Ephemerals", "/app/&lt;img", "Watches on this member", "/app/&lt;img")
                .doesNotContain("<img");
    }

    @Test
    void topPageRanksNodesByWatchesSizeAndChildCount() throws Exception {
        assertThat(renderPage("top", "top"))
                .containsSubsequence(
                        "Most watched", "/app/&lt;img", "Largest", "/app/large", "5,000", "Most children", "/queue");
    }

    /** Returns the DOM of {@code route} after its script has run for 5 seconds of virtual time. */
    private String renderPage(String screenshotName, String route) throws IOException, InterruptedException {
        Path screenshot = Files.createDirectories(Path.of("target", "console")).resolve(screenshotName + ".png");
        List<String> command = new ArrayList<>(List.of(System.getProperty("chromium")));
        command.addAll(List.of(("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
                        + " --disable-component-update --disable-sync --window-size=1280,760"
                        + " --virtual-time-budget=5000 --dump-dom")
                .split(" ")));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.addAll(List.of(
                "--user-data-dir=" + profileDirectory,
                "--screenshot=" + screenshot.toAbsolutePath(),
                consoleUri + "#" + route));
        Process browser =
                new ProcessBuilder(command).redirectError(Redirect.DISCARD).start();
        String page = new String(browser.getInputStream().readAllBytes(), UTF_8);
        assertThat(browser.waitFor()).isZero();
        return page;
    }
}
