"""Records turned into PDFs. Any PDF is a list of `blocks` and `figures` in the look of `style`, given to `pdf`."""
