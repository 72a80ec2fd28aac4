fourier <- function(rows, times) {
  rows[is.na(rows)] <- 0
  Mod(rows %*% exp(2i * pi * times / 24))
}

test_that("a function's p-values are calibrated on correlated noise", {
  nulls <- quietly(simulate(rows = 8000, rhythmic = 0, ar1 = 0.5))
  found <- quietly(detect(nulls, method = fourier))
  expect_gt(mean(found$p < 0.05), 0.035)
  expect_lt(mean(found$p < 0.05), 0.065)
})

test_that("its score is the statistic, beside other methods", {
  made <- quietly(simulate(rows = 200))
  half <- function(rows, times) fourier(rows, 2 * times)
  methods <- list("jtk", day = fourier, half = half)
  found <- quietly(detect(made, method = methods, background = "permutation"))
  found <- split(found, found$method)
  expect_named(found, c("day", "half", "jtk"))
  expect_equal(found$day$statistic, c(fourier(t(scale(t(made[-1]))), seq(0, 46, 2))))
  expect_gt(sum(found$day$q < 0.05), 35)
  expect_lt(sum(found$half$q < 0.05), 3)
})

test_that("it gets NA for a gap, with groups and covariates", {
  has_gaps <- FALSE
  watchful <- function(rows, times) {
    stopifnot(!is.nan(rows), length(times) == 24)
    has_gaps <<- has_gaps || anyNA(rows)
    fourier(rows, times)
  }
  found <- quietly(
    detect(values, samples = samples, group = "diet", covariate = "batch", method = watchful)
  )
  expect_true(has_gaps)
  expect_identical(unique(found$id[is.na(found$p)]), rownames(values)[5:6])
})

test_that("its mistakes come back as R's errors", {
  analyse <- function(detector) quietly(detect(values, samples$time, method = detector))
  own <- errorCondition("own", class = "own")
  expect_error(analyse(function(rows, times) stop(own)), class = "own")
  expect_error(analyse(function(rows, times) colSums(rows)), "one score a row")
  expect_error(analyse(function(rows, times) "high"), "must return numbers")
})
