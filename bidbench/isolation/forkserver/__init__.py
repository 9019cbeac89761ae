"""A small process that forks a child for each socket that it is handed.

Sandboxes and JavaScript each have one. It has one thread and imports little, so a fork is safe
and cheap, and it holds no credential.
"""
