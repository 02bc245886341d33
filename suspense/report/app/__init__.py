"""The local page where a writer drops a file and gets the report."""

from suspense.report.app.server import App as App
