"""Links between records: organisations, venues, people, references and duplicates."""
