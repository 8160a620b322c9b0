"""Templates and translations, as safe HTML."""
