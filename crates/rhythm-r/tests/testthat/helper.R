quietly <- suppressMessages

# Runs the command, with each data frame among its words saved as a file, and reads its results.
command <- function(...) {
  testthat::skip_if(
    Sys.which("rhythm") == "" && Sys.getenv("CI") == "", "the command is not on the path"
  )
  words <- lapply(list(...), function(word) {
    if (!is.data.frame(word)) {
      return(word)
    }
    word[] <- lapply(word, function(own) if (is.double(own)) sprintf("%.17g", own) else own)
    path <- tempfile(fileext = ".csv")
    write.csv(word, path, row.names = FALSE, quote = FALSE)
    path
  })
  results <- tempfile(fileext = ".tsv")
  stopifnot(system2("rhythm", c(unlist(words), "-o", results), stderr = FALSE) == 0)
  read_results(results)
}

read_results <- function(path) {
  read.delim(path, check.names = FALSE, colClasses = "character")
}

# The command writes ten significant digits.
expect_same <- function(ours, theirs) {
  same <- function(own, written) {
    if (!is.numeric(own)) {
      return(identical(own, written))
    }
    written <- as.numeric(written)
    identical(is.na(own), is.na(written)) && !any(is.nan(own)) &&
      all(own == written | abs(own - written) <= 1e-9 * abs(written), na.rm = TRUE)
  }
  testthat::expect_identical(names(ours), names(theirs))
  testthat::expect_identical(names(ours)[!mapply(same, ours, theirs)], character())
}

# Two diets at twelve times, with two batches and an age, in no useful order.
set.seed(1)
samples <- data.frame(
  sample = paste0("lib", 1:48), time = seq(0, 44, 4),
  diet = factor(rep(c("chow", "fat"), each = 24)),
  batch = sample(rep(c("early", "late"), 24)), age = round(runif(48, 8, 20), 1)
)[sample(48), ]

# Their values, with gaps, an effect of batch, and two rows that cannot be tested.
values <- local({
  made <- quietly(simulate(times = seq(0, 44, 4), replicates = 4, rows = 300, gaps = 0.05))
  values <- as.matrix(made[-1])
  dimnames(values) <- list(made$id, samples$sample[order(samples$time)])
  values <- sweep(values[, samples$sample], 2, 0.7 * (samples$batch == "late"), "+")
  values[5, ] <- NA
  values[6, ] <- 1.5
  values
})
