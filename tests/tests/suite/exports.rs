//! A run as JSON, CSV, JUnit XML and Markdown.
