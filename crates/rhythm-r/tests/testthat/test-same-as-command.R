test_that("gaps, groups and covariates give the command's results in every form", {
  frame <- data.frame(id = rownames(values), values, row.names = NULL)
  sheet <- samples[order(samples$sample), ]
  by_name <- function(column) setNames(sheet[[column]], sheet$sample)
  for (name in c("detect", "compare")) {
    expected <- command(name, frame, "--samples", samples, "--group diet --covariate batch,age")
    analyse <- function(...) quietly(getExportedValue("rhythm", name)(...))
    described <- function(...) analyse(..., group = "diet", covariate = c("batch", "age"))
    expect_same(described(values, samples = sheet), expected)
    expect_same(described(frame, samples = sheet), expected)
    with_row_names <- data.frame(sheet, row.names = 1)
    expect_same(described(as.data.frame(values), samples = with_row_names), expected)
    expect_same(described(unname(values), samples = samples)[-1], expected[-1])
    # A named vector is matched by its names, and any other by its order.
    covariates <- samples[c("batch", "age")]
    found <- analyse(values, by_name("time"), group = by_name("diet"), covariate = covariates)
    expect_same(found, expected)
  }
})

test_that("a SummarizedExperiment brings its samples, assays and annotation", {
  skip_if_not_installed("SummarizedExperiment")
  symbol <- paste0("Gène", seq_len(nrow(values)))
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(other = values * 0, level = values),
    colData = data.frame(samples, row.names = 1), rowData = data.frame(symbol, length = 1000)
  )
  found <- quietly(detect(experiment, assay = "level", group = "diet", covariate = "batch"))
  expect_identical(unique(found$symbol), symbol)
  frame <- data.frame(id = rownames(values), values)
  found$symbol <- NULL
  expected <- command("detect", frame, "--samples", samples, "--group diet --covariate batch")
  expect_same(found, expected)
})

test_that("times come from the names of counts, from a long frame and from a file", {
  counts <- quietly(simulate(noise = "counts", rows = 200, amplitude = c(0.5, 1.5)))
  counts[-1] <- lapply(counts[-1], as.integer)
  expected <- command("detect", counts, "--method omnibus,jtk --period 22:26")
  analyse <- function(...) {
    quietly(detect(..., period = c(22, 26), method = c("omnibus", "jtk")))
  }
  expect_same(analyse(counts), expected)
  expect_same(analyse(data.frame(counts)), expected)
  dates <- as.POSIXct("2024-01-01", "UTC") + 3600 * seq(0, 46, 2)
  expect_same(analyse(counts, dates), expected)
  time <- rep(seq(0, 46, 2), each = 200)
  long <- data.frame(gene = counts$id, time, value = unlist(counts[-1], use.names = FALSE))
  expect_same(analyse(long), expected)
  write.csv(counts, path <- tempfile(fileext = ".csv"), row.names = FALSE)
  expect_same(analyse(path), expected)
})

test_that("period, simulate and power give the command's tables", {
  second <- tempfile(fileext = ".tsv")
  wells <- quietly(simulate(recording = "luminescence", rows = 8, rhythmic = 1, seed = 7))
  words <- "--recording luminescence --rows 8 --rhythmic 1 --seed 7 --truth"
  expect_same(wells, command("simulate", words, second))
  expect_same(attr(wells, "truth"), read_results(second))

  plate <- data.frame(seq(0, 119.5, 0.5), t(wells[-1]), row.names = NULL)
  names(plate) <- c("time", wells$id)
  layout <- data.frame(well = wells$id, line = c("wt", "mutant"))
  found <- quietly(period(plate, from = 12, series = layout))
  expected <- command("period", plate, "--from 12 --series", layout, "--group-results", second)
  expect_same(found, expected)
  expect_same(attr(found, "group_results"), read_results(second))

  pilot <- quietly(simulate(rows = 300))
  found <- quietly(power(rows = 4000, amplitude = c(1, 2), planned_only = TRUE, pilot = pilot))
  expect_same(found, command("power --rows 4000 --amplitude 1,2 --planned-only --pilot", pilot))

  command("detect", pilot, "--fitted", second)
  expect_same(attr(quietly(detect(pilot, fitted = TRUE)), "fitted"), read_results(second))
})
