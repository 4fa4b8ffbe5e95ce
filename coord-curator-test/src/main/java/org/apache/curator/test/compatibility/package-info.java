/** The helpers that Curator's own tests use. */
package org.apache.curator.test.compatibility;
