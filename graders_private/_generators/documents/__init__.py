"""Documents: proposals, addenda, order of precedence and responsiveness."""
