"""Storage formats and file handling. Nothing here knows an agent."""
