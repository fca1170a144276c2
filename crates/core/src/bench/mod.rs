//! Throughput of the kernel library.
