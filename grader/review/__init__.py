"""What waits for a person, what they see of it, and saving what they decide."""
