"""The method of Rubinstein et al.: the paper preset."""
