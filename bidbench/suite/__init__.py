"""Cases and configs, as users write them."""
