"""Fields with columns: a record for each line of the table or the list that fits them."""
