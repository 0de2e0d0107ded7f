"""How each format of workbook stores its sheets."""
