package io.coord.bench.report;

import io.coord.bench.cluster.ServerVariant;
import java.math.BigDecimal;

/** The target for coord's primary metric in a row. */
public sealed interface Goal {
    Goal NONE = new None();

    String format();

    static Goal relativeToTuned(double factor) {
        return new Relative(factor, ServerVariant.TUNED);
    }

    static Goal relativeToDefault(double factor) {
        return new Relative(factor, ServerVariant.DEFAULT);
    }

    /** At least {@code factor} times better than {@code reference} in the same run. */
    record Relative(double factor, ServerVariant reference) implements Goal {
        @Override
        public String format() {
            String number = BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString();
            return number + (reference == ServerVariant.DEFAULT ? "x default" : "x");
        }
    }

    /** No worse than {@code limit}. */
    record Absolute(MetricValue limit) implements Goal {
        @Override
        public String format() {
            return "within " + limit.format();
        }
    }

    /** No target: the row is informational. */
    record None() implements Goal {
        @Override
        public String format() {
            return "";
        }
    }
}
