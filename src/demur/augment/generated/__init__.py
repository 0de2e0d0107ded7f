"""Made-up forms, tables and sentences, with questions whose answers are known. `sets` is the way in."""
