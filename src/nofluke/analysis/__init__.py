"""The decisions: which method applies, what it shows, what is in doubt. Results hold no sentences."""
