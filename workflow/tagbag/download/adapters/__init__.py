"""One module per data set, from its published layout to an ordinary data set entry."""
