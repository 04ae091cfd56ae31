"""What all types that are scored from vectors share."""
