//! Small resources for unit tests.
