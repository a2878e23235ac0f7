"""Re-imports an API: matches operations to tools, classifies each change, and holds the risky ones."""
