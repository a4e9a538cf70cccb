"""The benchmark: one algorithm on every task of the suite, and its scorecard."""
