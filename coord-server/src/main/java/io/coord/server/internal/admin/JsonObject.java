package io.coord.server.internal.admin;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A mutable JSON object that preserves insertion order and permits null values. */
public final class JsonObject extends LinkedHashMap<String, @Nullable Object> {
    public static JsonObject of(String name, @Nullable Object value) {
        return new JsonObject().add(name, value);
    }

    static JsonObject from(Map<String, ?> values) {
        JsonObject json = new JsonObject();
        json.putAll(values);
        return json;
    }

    public JsonObject add(String name, @Nullable Object value) {
        put(name, value);
        return this;
    }
}
