"""Takes one task and one model to a finished result. pytest, the command and Python all call it."""
