"""What proposes candidates: one file for each kind."""
