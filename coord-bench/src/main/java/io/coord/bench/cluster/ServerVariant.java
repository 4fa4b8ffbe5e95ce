package io.coord.bench.cluster;

/** The compared servers, in run order. Tuned ZooKeeper is first because it determines the fixed offered rate. */
public enum ServerVariant {
    TUNED("tuned ZooKeeper"),
    DEFAULT("default ZooKeeper"),
    COORD("coord");

    private final String title;

    ServerVariant(String title) {
        this.title = title;
    }

    public String getTitle() {
        return title;
    }
}
