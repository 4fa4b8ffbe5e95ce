package io.coord.testkit.junit;

import static java.util.Objects.requireNonNull;

import io.coord.testkit.CoordEnsemble;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Resolves parameters of type {@link CoordEnsemble} and closes the ensemble afterwards. If a test or a lifecycle method
 * fails, the ensemble's {@linkplain CoordEnsemble#report report} is attached to the failure as a suppressed exception.
 *
 * <p>{@code @ExtendWith(CoordExtension.class)} starts a new three-member ensemble for each test. For other
 * configurations, assign {@link #perTest} or {@link #perClass} to a static field annotated with
 * {@code @RegisterExtension}.
 */
public final class CoordExtension
        implements ParameterResolver,
                TestExecutionExceptionHandler,
                LifecycleMethodExecutionExceptionHandler,
                AfterEachCallback,
                AfterAllCallback {
    private final CoordEnsemble.Builder builder;
    private final boolean sharedByClass;

    /** The shared ensemble that was started last and is still open. */
    private @Nullable CoordEnsemble currentEnsemble;

    /** Whether a class's store has taken {@link #currentEnsemble}. */
    private boolean claimed;

    /** Creates an extension that starts three members with default settings for each test. */
    public CoordExtension() {
        this(CoordEnsemble.builder(), false);
    }

    private CoordExtension(CoordEnsemble.Builder builder, boolean sharedByClass) {
        this.builder = builder;
        this.sharedByClass = sharedByClass;
    }

    /** Starts a new ensemble for each test, shared with its {@code @BeforeEach} and {@code @AfterEach} methods. */
    public static CoordExtension perTest(CoordEnsemble.Builder builder) {
        return new CoordExtension(builder, false);
    }

    /** Starts one ensemble for a class and its nested classes. Nodes and faults persist between tests. */
    public static CoordExtension perClass(CoordEnsemble.Builder builder) {
        return new CoordExtension(builder, true);
    }

    /**
     * Returns the ensemble of a {@link #perClass} extension, and starts it if necessary. Use it where no parameter can be
     * resolved, such as in Spring's {@code @DynamicPropertySource} methods.
     *
     * @throws IllegalStateException if this extension starts an ensemble for each test
     */
    public synchronized CoordEnsemble ensemble() {
        if (!sharedByClass) {
            throw new IllegalStateException(
                    "ensemble() requires CoordExtension.perClass; a per-test ensemble is only a parameter");
        }
        if (currentEnsemble == null) {
            currentEnsemble = builder.start();
            claimed = false;
        }
        return currentEnsemble;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == CoordEnsemble.class;
    }

    @Override
    @SuppressWarnings("deprecation") // JUnit 5 lacks computeIfAbsent, the replacement of getOrComputeIfAbsent.
    public CoordEnsemble resolveParameter(ParameterContext parameter, ExtensionContext context) {
        if (!sharedByClass && context.getTestMethod().isEmpty()) {
            throw new IllegalStateException("a per-test CoordEnsemble can only be a parameter of a test, @BeforeEach or"
                    + " @AfterEach method; use CoordExtension.perClass for a constructor or @BeforeAll method");
        }
        return requireNonNull(getStore(sharedByClass ? findOutermostClassContext(context) : context)
                .getOrComputeIfAbsent(
                        CoordEnsemble.class,
                        _ -> sharedByClass ? claimEnsemble() : builder.start(),
                        CoordEnsemble.class));
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        CoordEnsemble ensemble = findEnsemble(context);
        if (ensemble != null) {
            try {
                failure.addSuppressed(new EnsembleState(ensemble.report()));
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    @Override
    public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        handleTestExecutionException(context, failure);
    }

    @Override
    public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        handleTestExecutionException(context, failure);
    }

    @Override
    public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        handleTestExecutionException(context, failure);
    }

    @Override
    public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        handleTestExecutionException(context, failure);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeEnsemble(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        findEnsemble(context);
        closeEnsemble(context);
    }

    /** Closes the ensemble stored in {@code context} itself. Unlike get, a store's remove ignores ancestor stores. */
    private void closeEnsemble(ExtensionContext context) {
        CoordEnsemble ensemble = getStore(context).remove(CoordEnsemble.class, CoordEnsemble.class);
        if (ensemble != null) {
            forgetEnsemble(ensemble);
            ensemble.close();
        }
    }

    /** Returns the ensemble of {@code context}. One that only {@link #ensemble} has returned so far becomes the class's. */
    private synchronized @Nullable CoordEnsemble findEnsemble(ExtensionContext context) {
        if (currentEnsemble != null && !claimed) {
            getStore(findOutermostClassContext(context)).put(CoordEnsemble.class, claimEnsemble());
        }
        return getStore(context).get(CoordEnsemble.class, CoordEnsemble.class);
    }

    /** Returns an ensemble that no other class uses. Classes that inherit one extension may run concurrently. */
    private synchronized CoordEnsemble claimEnsemble() {
        if (claimed) {
            currentEnsemble = null;
        }
        CoordEnsemble ensemble = ensemble();
        claimed = true;
        return ensemble;
    }

    private synchronized void forgetEnsemble(CoordEnsemble closedEnsemble) {
        if (closedEnsemble.equals(currentEnsemble)) {
            currentEnsemble = null;
        }
    }

    private ExtensionContext.Store getStore(ExtensionContext context) {
        return context.getStore(ExtensionContext.Namespace.create(this));
    }

    private static ExtensionContext findOutermostClassContext(ExtensionContext context) {
        return context.getParent()
                .filter(parent -> parent.getTestClass().isPresent())
                .map(CoordExtension::findOutermostClassContext)
                .orElse(context);
    }

    /** A suppressed exception, so that every test runner and report shows the ensemble state with the failed test. */
    private static final class EnsembleState extends Exception {
        private static final long serialVersionUID = 1;

        EnsembleState(String state) {
            super("ensemble state at test failure:\n" + state, null, false, false);
        }
    }
}
