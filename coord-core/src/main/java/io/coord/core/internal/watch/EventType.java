package io.coord.core.internal.watch;

/** The type of a watch event. */
public enum EventType {
    CREATED(1),
    DELETED(2),
    DATA_CHANGED(3),
    CHILDREN_CHANGED(4);

    private final int code;

    EventType(int code) {
        this.code = code;
    }

    /** Returns the wire value. */
    public int getCode() {
        return code;
    }
}
