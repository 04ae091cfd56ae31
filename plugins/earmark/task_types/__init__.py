"""The types of task. Each module or package is one type, or what several of them share."""
