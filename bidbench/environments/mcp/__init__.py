"""How a CLI reaches its environments' tools."""
