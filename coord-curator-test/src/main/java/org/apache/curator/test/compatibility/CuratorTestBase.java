package org.apache.curator.test.compatibility;

import org.apache.curator.test.BaseClassForTests;

/** A {@link BaseClassForTests} with a timing, and the tags of Curator's own tests. */
public class CuratorTestBase extends BaseClassForTests {
    /** The tag of tests that need ZooKeeper 3.6. */
    public static final String zk36Group = "zk36";

    /** The tag of tests that also run on ZooKeeper 3.5. */
    public static final String zk35TestCompatibilityGroup = "zk35TestCompatibility";

    /** The default timing. */
    protected final Timing2 timing = new Timing2();
}
