package io.coord.tenants.support;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Gives each scenario its own testbed, whose files stay under target/ until the next run. */
final class TestbedResolver extends TypeBasedParameterResolver<Testbed> {
    @Override
    public Testbed resolveParameter(ParameterContext parameter, ExtensionContext context) {
        String scenarioName = context.getRequiredTestClass().getSimpleName() + "."
                + context.getRequiredTestMethod().getName();
        Path directory =
                Path.of("target", ServerImplementation.fromSystemProperty().toString(), scenarioName);
        // JUnit closes the store's values in reverse insertion order when the test ends.
        Store store = context.getStore(Namespace.create(Testbed.class));
        try {
            return new Testbed(directory.toAbsolutePath(), resource -> store.put(new Object(), resource));
        } catch (IOException e) {
            throw new ParameterResolutionException("cannot prepare " + directory, e);
        }
    }
}
