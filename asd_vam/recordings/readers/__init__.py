"""One reader per export format. `catalogue.py` lists them."""
