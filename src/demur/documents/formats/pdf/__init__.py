"""PDF: from characters on a page to lines, columns, tables and paragraphs."""
