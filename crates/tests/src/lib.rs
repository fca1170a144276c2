//! Suites, sweeps and reports.
