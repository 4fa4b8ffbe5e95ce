package io.coord.bench.report;

import io.coord.bench.cluster.ServerVariant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** An SVG bar chart of coord's ratio to tuned ZooKeeper, for the rows whose goal is such a ratio. */
final class RatioChart {
    private static final int WIDTH = 860;
    private static final int BARS_LEFT = 380;
    private static final int BARS_WIDTH = 410;
    private static final int TOP = 60;
    private static final int LINE_HEIGHT = 26;

    private record Bar(String title, double ratio) {}

    private final List<Bar> bars = new ArrayList<>();

    RatioChart(List<ServerComparison> comparisons) {
        for (ServerComparison comparison : comparisons) {
            if (comparison.getGoal() instanceof Goal.Relative goal && goal.reference() == ServerVariant.TUNED) {
                comparison
                        .computeRatio(ServerVariant.COORD, ServerVariant.TUNED)
                        .ifPresent(ratio -> bars.add(new Bar(comparison.title(), ratio)));
            }
        }
    }

    /** Returns the chart, or empty if there is no ratio to draw. */
    Optional<String> renderSvg() {
        if (bars.isEmpty()) {
            return Optional.empty();
        }
        double maxRatio = bars.stream().mapToDouble(Bar::ratio).reduce(1, Math::max);
        double pixelsPerUnit = BARS_WIDTH / maxRatio;
        int bottom = TOP + bars.size() * LINE_HEIGHT;
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d"
                  font-family="sans-serif" font-size="13" fill="#1f2328">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="16" y="24" font-size="16" font-weight="bold">coord as a multiple of tuned ZooKeeper</text>
                <text x="16" y="43" fill="#59636e">Longer is better. The dashed line is ZooKeeper.</text>
                """, WIDTH, bottom + 12));
        for (int i = 0; i < bars.size(); i++) {
            svg.append(renderBar(bars.get(i), TOP + i * LINE_HEIGHT, pixelsPerUnit));
        }
        return Optional.of(svg + String.format(Locale.ROOT, """
                <path d="M%.1f %dV%d" stroke="#59636e" stroke-dasharray="3 3"/>
                </svg>
                """, BARS_LEFT + pixelsPerUnit, TOP - 4, bottom));
    }

    private static String renderBar(Bar bar, int y, double pixelsPerUnit) {
        return String.format(
                Locale.ROOT,
                """
                <g transform="translate(%d %d)">
                  <text x="-10" y="14" text-anchor="end">%s</text>
                  <rect width="%.1f" height="18" fill="#54a0e8"/>
                  <text x="%.1f" y="14">%sx</text>
                </g>
                """,
                BARS_LEFT,
                y,
                bar.title().replace("&", "&amp;").replace("<", "&lt;"),
                bar.ratio() * pixelsPerUnit,
                bar.ratio() * pixelsPerUnit + 8,
                MetricValue.formatNumber(bar.ratio()));
    }
}
