"""Results as tables, JSON, plots and pages."""
