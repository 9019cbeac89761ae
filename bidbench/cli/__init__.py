"""Commands and their display. No logic lives here."""
