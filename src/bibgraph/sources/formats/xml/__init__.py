"""XML: replies of OAI-PMH, and the formats that stand inside them or alone."""
