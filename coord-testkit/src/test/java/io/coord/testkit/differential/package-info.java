/**
 * Runs the same random script against Apache ZooKeeper and coord, and compares all replies and watch events.
 *
 * <p>{@code ScriptGenerator} generates the steps from a seed, {@code ScriptRunner} sends them,
 * {@code TranscriptFormatter} normalizes what may differ between two correct servers, and {@code DifferentialChecker}
 * shrinks a script on which they differ. {@code DeliberateDifferencesTest} covers every case that the scripts avoid or
 * the transcripts normalize.
 */
@NullMarked
package io.coord.testkit.differential;

import org.jspecify.annotations.NullMarked;
