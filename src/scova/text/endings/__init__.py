"""What do the languages other than English need, beside or in place of a Snowball stemmer? Each loads on first use."""
