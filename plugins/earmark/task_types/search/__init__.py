"""What the types that rank documents for queries share."""
