"""Detection: which windows of long recordings hold each kind of event."""
