"""How checks find things in a reply: its answer, numbers, dates, JSON, queries and citations."""
