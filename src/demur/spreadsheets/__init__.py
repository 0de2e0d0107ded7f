"""CSV files, workbooks and other tables, read and written in one place."""
