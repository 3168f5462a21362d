/** These need programs from conda-forge, or install the package from scratch. */
export const CI_ONLY_TESTS = ["tests/**/*.{moto,tools}.test.ts", "tests/packaging/**/*.test.ts"];

/** These run the real engine, so CI repeats them on the newest line. */
export const ENGINE_TESTS = ["tests/{engine/**/*,**/*.engine}.test.ts"];
