"""The institution's own people and units, and which authorships are theirs."""
