//! Runs that meet faults: of the server, the disk and the process.
