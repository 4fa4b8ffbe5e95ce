/** The API of Curator's {@code curator-test}, implemented on coord's test kit. */
package org.apache.curator.test;
