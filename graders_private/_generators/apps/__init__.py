"""Cases answered with a JavaScript function, which hidden tests run."""
