"""The researcher's PDFs and figures."""
