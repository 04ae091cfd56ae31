"""What the types that learn or recover labels share."""
