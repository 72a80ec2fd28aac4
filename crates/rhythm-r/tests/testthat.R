library(testthat)
library(rhythm)

test_check("rhythm")
