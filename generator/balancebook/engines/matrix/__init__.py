"""Games in which two players choose at once, solved in whole numbers and fractions."""
