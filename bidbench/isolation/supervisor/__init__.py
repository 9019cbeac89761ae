"""What runs in the sandboxes' fork server and its children, which start and end sandboxes."""
