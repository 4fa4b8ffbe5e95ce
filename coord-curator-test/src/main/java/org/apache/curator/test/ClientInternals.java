package org.apache.curator.test;

import java.lang.reflect.Method;
import org.apache.zookeeper.ZooKeeper;

/** Calls the methods that ZooKeeper's client has for tests, which are not public. */
final class ClientInternals {
    private ClientInternals() {}

    static Object callMethod(ZooKeeper client, String methodName) {
        try {
            Method method = ZooKeeper.class.getDeclaredMethod(methodName);
            method.setAccessible(true);
            return method.invoke(client);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this ZooKeeper client has no usable method " + methodName, e);
        }
    }
}
