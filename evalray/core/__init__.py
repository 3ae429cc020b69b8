"""Records, outcomes, content keys and stage protocols: the words that every layer shares."""
