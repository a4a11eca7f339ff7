import pypdfium2


def page_texts(pdf):
    """Of a path or bytes, with all white space as single spaces."""
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]
