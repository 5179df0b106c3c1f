"""The report: topics, their figures and the page."""
