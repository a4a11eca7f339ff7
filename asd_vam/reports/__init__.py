"""Records turned into PDFs and figures."""
