test_that("mistakes are errors that name the argument", {
  refused <- function(call, message) {
    expect_error(quietly(call), message, fixed = TRUE, class = "rhythm_error")
  }
  refused(detect(values), 'give the times with times="0,4,...,44"')
  refused(detect(values, samples$time, perod = 24), "there is `period`")
  refused(detect(values, samples$time, harmonics = 2), '`harmonics` needs method="cosinor"')
  refused(detect(values, samples$time, group = rep(c("a", NA), 24)), "`group` has no value")
  refused(detect(values, c(NA, samples$time[-1])), "is not a time")
  refused(detect(values, samples$time, seed = mean), "cannot take a function")
  refused(detect(values[0, ], samples$time), "no rows")
  refused(detect(list(1, 2)), "a table is a matrix")
  refused(detect("absent.tsv"), "absent.tsv")
})

test_that("results are a plain data frame with a summary", {
  said <- capture_messages(found <- detect(values[1, ], unname(samples$time)))
  expect_identical(class(found), "data.frame")
  expect_identical(paste0(attr(found, "summary"), "\n"), said)
  expect_identical(list(found$model, found$p_nominal), list(NA_character_, NA_real_))
  expect_identical(found$n, sum(!is.na(values[1, ])))
})

test_that("an interrupt stops a run, and the next one works", {
  skip_on_os("windows")
  made <- quietly(simulate(rows = 2000))
  system(sprintf("sleep 1 && kill -INT %d", Sys.getpid()), wait = FALSE)
  # These draws would take many minutes.
  ended <- tryCatch(
    quietly(detect(made, method = "arser", draws = 5e5)),
    interrupt = function(condition) "stopped"
  )
  expect_identical(ended, "stopped")
  expect_identical(nrow(quietly(detect(made[1:10, ]))), 10L)
})

test_that("calls that are meant for stats still reach it", {
  fit <- lm(dist ~ speed, cars)
  expect_identical(simulate(fit, 2, seed = 1), stats::simulate(fit, 2, seed = 1))
  expect_identical(power(1 / 3)$name, stats::power(1 / 3)$name)
})

test_that("each command's options are listed", {
  expect_true(all(c("fdr_level", "covariate", "threads") %in% rhythm_options("detect")$option))
})
