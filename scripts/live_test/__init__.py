"""Tries tagsweep on a real AWS account. docs/live-test.md says how to run it."""
