"""Reading what format 1 stored, as today's records."""
