"""Cases that look like any other, but lack a needed fact or contradict themselves."""
