/** The application that ApplicationTest compiles and runs. */
module application {
    requires io.coord.testkit;
}
