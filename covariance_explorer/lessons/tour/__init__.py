"""The tour: ten steps from a scatter plot to T², on the heights and weights of real adults."""
